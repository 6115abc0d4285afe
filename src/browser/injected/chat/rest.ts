import { SENTINEL_REQUEST } from '../../../../machines/round/sentinel.ts';
import type { RestState } from './types.ts';

/** The names under which sites keep the user's choice of model, such as ChatGPT's cookie `oai-last-model-config`. */
const CHOICE_NAME =
  /(last|selected|default|preferred|sticky).{0,12}(model|effort)|(model|effort).{0,12}(select|choice)/i;

const choiceCookies = (): string =>
  (origin === 'null' ? [] : document.cookie.split('; '))
    .filter((cookie) => CHOICE_NAME.test(cookie.split('=')[0]!))
    .toSorted()
    .join();

/** Whether another tab has saved more of a person's draft. A send from here would erase it, and only a load shows it. */
function addsToDraft({ key, oldValue, newValue }: StorageEvent): boolean {
  const saved = newValue ?? '';
  return /draft/i.test(key ?? '') && saved.length > (oldValue ?? '').length && !saved.includes(SENTINEL_REQUEST);
}

/**
 * The time that a page spends waiting for a round. It notes what happens to the page meanwhile, and closes the tab in
 * the end, so that an engine that has stopped leaves none behind. A tab that a person uses or looks at stays open.
 */
export class Rest {
  private timer: ReturnType<typeof setTimeout> | undefined;
  private wasTouched = false;
  private wasCutOff = false;
  /** Another tab has saved a draft or a choice of model. */
  private hasMissedChange = false;
  private cookiesAtStart = '';

  constructor() {
    for (const type of ['pointerdown', 'keydown', 'beforeinput', 'drop'])
      addEventListener(type, ({ isTrusted }) => (this.wasTouched ||= isTrusted), true);
    for (const type of ['freeze', 'offline']) addEventListener(type, () => (this.wasCutOff = true), true);
    addEventListener(
      'storage',
      (event) => (this.hasMissedChange ||= addsToDraft(event) || CHOICE_NAME.test(event.key ?? '')),
    );
  }

  get hasBegun(): boolean {
    return this.timer !== undefined;
  }

  get state(): RestState {
    if (this.wasTouched || !document.hidden) return 'taken';
    return this.wasCutOff || this.hasMissedChange || choiceCookies() !== this.cookiesAtStart ? 'stale' : 'unused';
  }

  begin(forMs: number): void {
    this.end();
    [this.wasTouched, this.wasCutOff] = [false, false];
    this.cookiesAtStart = choiceCookies();
    this.timer = setTimeout(() => this.state === 'taken' || close(), forMs);
  }

  end(): void {
    clearTimeout(this.timer);
  }
}
