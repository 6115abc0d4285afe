import { SENTINEL_REQUEST } from '../../../../machines/round/sentinel.ts';
import type { RestState } from './types.ts';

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
  private hasMissedDraft = false;

  constructor() {
    for (const type of ['pointerdown', 'keydown', 'beforeinput', 'drop'])
      addEventListener(type, ({ isTrusted }) => (this.wasTouched ||= isTrusted), true);
    for (const type of ['freeze', 'offline']) addEventListener(type, () => (this.wasCutOff = true), true);
    addEventListener('storage', (event) => (this.hasMissedDraft ||= addsToDraft(event)));
  }

  get state(): RestState {
    if (this.wasTouched || !document.hidden) return 'taken';
    return this.wasCutOff || this.hasMissedDraft ? 'stale' : 'unused';
  }

  begin(forMs: number): void {
    this.end();
    [this.wasTouched, this.wasCutOff] = [false, false];
    this.timer = setTimeout(() => this.state === 'taken' || close(), forMs);
  }

  end(): void {
    clearTimeout(this.timer);
  }
}
