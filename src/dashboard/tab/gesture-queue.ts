import type { Gesture } from '../../contract/tabs/live-view.ts';
import { call } from '../engine/api.ts';
import { toast } from '../ui/toast.tsx';

const MOST_AT_ONCE = 100;

/** Sends a person's input one request at a time, since two could overtake each other and scramble a password. */
export class GestureQueue {
  private waiting: Gesture[] = [];
  private isSending = false;

  constructor(private readonly tabId: number) {}

  add(...gestures: Gesture[]): void {
    for (const gesture of gestures) {
      if (gesture.type === 'mousemove' && this.waiting.at(-1)?.type === 'mousemove') this.waiting.pop();
      this.waiting.push(gesture);
    }
    if (!this.isSending) void this.send();
  }

  private async send(): Promise<void> {
    this.isSending = true;
    while (this.waiting.length > 0) {
      const events = this.waiting.splice(0, MOST_AT_ONCE);
      const { failure } = await call('tab.input', { tab_id: this.tabId, events });
      if (!failure) continue;
      // What follows a lost gesture would land in the wrong place.
      this.waiting = [];
      // A move or a release that trails the click which finished the job is no loss.
      if (events.some(({ type }) => ['mousedown', 'keydown', 'text'].includes(type))) toast({ failure });
    }
    this.isSending = false;
  }
}
