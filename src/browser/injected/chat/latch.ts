import type { LatchLook, Point } from './types.ts';

const gesture = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'keydown', 'submit'];

/** A click's place is reported in whole pixels. */
const AIM_SLACK_PX = 2;

export interface Armament {
  id: string;
  forMs: number;
  /** Why the page is no longer as it was when the latch was armed, or null. */
  mismatch: () => string | null;
}

/**
 * Lets one send gesture through, if the page is still as it was armed, and records whether it did. It listens from the
 * start of the document, ahead of the page. If we die it lapses, stops blocking the person and goes on recording.
 */
export class Latch {
  /** Where our last click was aimed. */
  aim: Point | null = null;
  private state: LatchLook | null = null;
  private mismatch: Armament['mismatch'] = () => null;
  private blocksUntil = 0;
  /** The rest of the gesture that fired: each of these may pass once. */
  private followOn = new Set<string>();

  constructor(private readonly isSend: (event: Event) => boolean) {
    for (const type of gesture) addEventListener(type, (event) => this.allows(event) || this.block(event), true);
  }

  get look(): LatchLook | null {
    return this.state;
  }

  guard(forMs: number): void {
    this.blocksUntil = performance.now() + forMs;
  }

  arm({ id, forMs, mismatch }: Armament): void {
    this.state = { id, status: 'armed', mismatch: null };
    this.mismatch = mismatch;
    this.guard(forMs);
  }

  revoke(mismatch: string | null = null): void {
    if (this.state?.status === 'armed') this.state = { ...this.state, status: 'revoked', mismatch };
  }

  release(): void {
    this.revoke();
    this.blocksUntil = 0;
  }

  private allows(event: Event): boolean {
    const { state } = this;
    const isSend = this.isSend(event);
    if (performance.now() >= this.blocksUntil) {
      if (state && isSend) state.status = 'fired';
      return true;
    }
    if (!state) return !isSend;
    if (state.status === 'fired')
      return !isSend || (this.followOn.delete(event.type) && (event.type !== 'click' || this.matches(state)));
    // Our click is aimed at a point. Whatever else has come to lie there, such as Stop, must not get it.
    if (!isSend && (event.type === 'keydown' || event.type === 'submit' || !this.mayBeOurs(event))) return true;
    if (state.status === 'revoked') return false;
    if (!isSend) state.mismatch = 'the click missed the send button';
    const fires = isSend && this.matches(state);
    state.status = fires ? 'fired' : 'revoked';
    // A page may send on the press, so a press counts as fired.
    this.followOn = new Set(gesture.slice(1).filter((type) => type !== event.type && type !== 'keydown'));
    return fires;
  }

  /** A press anywhere else is the person's, who may have taken the tab back. A click by key has no place. */
  private mayBeOurs(event: Event): boolean {
    const { isTrusted, type, detail, clientX, clientY } = event as MouseEvent;
    if (!isTrusted || !this.aim) return false;
    // In a page that has been pinched, our click is placed from the corner of the part that shows.
    const { offsetLeft, offsetTop } = visualViewport!;
    const offAim = Math.hypot(clientX - offsetLeft - this.aim.x, clientY - offsetTop - this.aim.y);
    return (type === 'click' && detail === 0) || offAim <= AIM_SLACK_PX;
  }

  private matches(state: LatchLook): boolean {
    state.mismatch = this.mismatch();
    return state.mismatch === null;
  }

  private block(event: Event): void {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}
