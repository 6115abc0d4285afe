import { hasEnded } from '../../../machines/round/state.ts';
import type { ChangeView } from '../../contract/views.ts';

/** A journal entry, and how long the round stood there. */
export interface Stay extends ChangeView {
  /** Since the round was queued. */
  startMs: number;
  ms: number;
}

export function staysOf(timeline: ChangeView[], now: number): Stay[] {
  const times = timeline.map(({ at }) => Date.parse(at));
  return timeline.map((change, index) => {
    const from = times[index]!;
    const to = times[index + 1] ?? (hasEnded(change.step) ? from : Math.max(from, now));
    return { ...change, startMs: from - times[0]!, ms: to - from };
  });
}
