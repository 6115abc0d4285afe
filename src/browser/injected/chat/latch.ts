import type { Point } from '../dom/hit-test.ts';
import type { LatchState } from './types.ts';

const GESTURE_EVENTS = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'keydown', 'submit'];

/** The tolerance for a click's position, which events report in whole pixels. */
const AIM_SLACK_PX = 2;

/** How long an adopted latch blocks a click of the engine that armed it. */
const LATE_CLICK_MS = 10_000;

export interface ArmOptions {
  id: string;
  forMs: number;
  /** Why the page is no longer as it was when the latch was armed, or null. */
  mismatch: () => string | null;
}

/**
 * Lets one send gesture through, if the page is unchanged since arming, and records whether it did. The latch listens
 * from the start of the document, ahead of the page's listeners. If the worker dies, the latch times out: it stops
 * blocking the user, but keeps recording.
 */
export class Latch {
  /** Where our last click was aimed. */
  aim: Point | null = null;
  private state: LatchState | null = null;
  private mismatch: ArmOptions['mismatch'] = () => null;
  private blocksUntil = 0;
  /** The remaining events of the gesture that fired the latch. Each may pass once. */
  private remainingEvents = new Set<string>();

  constructor(private readonly isSend: (event: Event) => boolean) {
    for (const type of GESTURE_EVENTS) addEventListener(type, (event) => this.allows(event) || this.block(event), true);
  }

  get snapshot(): LatchState | null {
    return this.state;
  }

  /** Whether this latch is armed, and has not timed out. */
  isArmedAs(id: string): boolean {
    return this.state?.id === id && this.state.status === 'armed' && performance.now() < this.blocksUntil;
  }

  guard(forMs: number): void {
    this.blocksUntil = performance.now() + forMs;
  }

  arm({ id, forMs, mismatch }: ArmOptions): void {
    this.state = { id, status: 'armed', mismatch: null };
    this.mismatch = mismatch;
    this.guard(forMs);
  }

  /** Goes on from the latch of another build's script, which is no longer armed. */
  adopt(state: LatchState | null): void {
    this.state = state && { ...state };
    if (state?.status === 'revoked') this.guard(LATE_CLICK_MS);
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
      return (
        !isSend || (this.remainingEvents.delete(event.type) && (event.type !== 'click' || this.isUnchanged(state)))
      );
    // Our click is aimed at a point. Anything else that has moved there, such as Stop, must not receive it.
    if (!isSend && (event.type === 'keydown' || event.type === 'submit' || !this.mayBeOurs(event))) return true;
    if (state.status === 'revoked') return false;
    if (!isSend) state.mismatch = 'the click missed the send button';
    const fires = isSend && this.isUnchanged(state);
    state.status = fires ? 'fired' : 'revoked';
    // A page may send on the press, so a press counts as fired.
    this.remainingEvents = new Set(GESTURE_EVENTS.slice(1).filter((type) => type !== event.type && type !== 'keydown'));
    return fires;
  }

  /** Whether this may be our click: at our aim, or made by a key. Others are from a user who took the tab back. */
  private mayBeOurs(event: Event): boolean {
    const { isTrusted, type, detail, clientX, clientY } = event as MouseEvent;
    if (!isTrusted || !this.aim) return false;
    // In a pinch-zoomed page, our click is relative to the visual viewport.
    const { offsetLeft, offsetTop } = visualViewport!;
    const offAim = Math.hypot(clientX - offsetLeft - this.aim.x, clientY - offsetTop - this.aim.y);
    return (type === 'click' && detail === 0) || offAim <= AIM_SLACK_PX;
  }

  private isUnchanged(state: LatchState): boolean {
    state.mismatch = this.mismatch();
    return state.mismatch === null;
  }

  private block(event: Event): void {
    event.preventDefault();
    event.stopImmediatePropagation();
  }
}
