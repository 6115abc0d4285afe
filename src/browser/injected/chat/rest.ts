import type { RestState } from './types.ts';

/**
 * The time that a page spends waiting for a round. It notes what happens to the page meanwhile, and closes the tab in
 * the end, so that an engine that has stopped leaves none behind. A tab that a person uses or looks at stays open.
 */
export class Rest {
  private timer: ReturnType<typeof setTimeout> | undefined;
  private wasTouched = false;
  private wasCutOff = false;

  constructor() {
    for (const type of ['pointerdown', 'keydown', 'beforeinput', 'drop'])
      addEventListener(type, ({ isTrusted }) => (this.wasTouched ||= isTrusted), true);
    for (const type of ['freeze', 'offline']) addEventListener(type, () => (this.wasCutOff = true), true);
  }

  get state(): RestState {
    if (this.wasTouched || !document.hidden) return 'taken';
    return this.wasCutOff ? 'stale' : 'unused';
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
