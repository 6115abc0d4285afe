import type { TrafficEvent, TrafficFilter } from '../traffic.ts';

/** The most base64 that a log keeps, which is 36 MB of traffic. */
const MAX_CHARS = 48 * 1024 * 1024;
const MAX_EVENTS = 1_000_000;

/** One round's traffic in one tab, in order. It outlives the recorders that write it and the workers that read it. */
export class TrafficLog {
  /** The latch under which the recorded send was made, once there is one. */
  latchId: string | null = null;
  private events: TrafficEvent[] = [];
  private chars = 0;
  private firstUntrimmed = 0;
  private onEvent: (() => void) | undefined;

  constructor(public filter: TrafficFilter) {}

  get recorded(): readonly TrafficEvent[] {
    return this.events;
  }

  get isFull(): boolean {
    return this.events.length >= MAX_EVENTS;
  }

  /** Whether the log is this round's and, given a latch, holds no other send. */
  isOf(nonce: string, latchId: string | null): boolean {
    return this.filter.nonce === nonce && (!latchId || !this.latchId || this.latchId === latchId);
  }

  add(event: TrafficEvent): void {
    this.events.push(event);
    if ('bytes' in event) this.chars += event.bytes.length;
    this.trim();
    this.onEvent?.();
    this.onEvent = undefined;
  }

  /** The events from `from` on. `onEvent` is told of the next. */
  read(from: number, onEvent: () => void): TrafficEvent[] {
    this.onEvent = onEvent;
    return this.events.slice(from);
  }

  /** Starts again for a new send. Only the replies that are still open are kept, since the answer may come on one. */
  arm(latchId: string, isOpen: (id: string) => boolean): void {
    const kept = this.events.filter((event) => 'id' in event && isOpen(event.id));
    [this.latchId, this.events, this.chars, this.firstUntrimmed] = [latchId, [], 0, 0];
    for (const event of kept) this.add(event.kind === 'request' ? { ...event, body: undefined } : event);
    this.add({ kind: 'armed' });
  }

  /** Drops the oldest bytes. A worker that is keeping up has read them, and a later one sees that they are missing. */
  private trim(): void {
    for (; this.chars > MAX_CHARS; this.firstUntrimmed++) {
      const event = this.events[this.firstUntrimmed]!;
      if (!('bytes' in event)) continue;
      this.chars -= event.bytes.length;
      this.events[this.firstUntrimmed] = { kind: 'torn', id: event.id };
    }
  }
}
