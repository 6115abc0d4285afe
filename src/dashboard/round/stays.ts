import { useEffect, useState } from 'react';
import { hasEnded } from '../../../machines/round/state.ts';
import type { ChangeView } from '../../contract/rounds/views.ts';
import { lastChange } from '../engine/changes.ts';
import { useNow } from '../engine/clock.ts';

/** A journal entry, and how long the round stood there. */
export interface Stay extends ChangeView {
  /** Since the round was queued. */
  startMs: number;
  ms: number;
}

function staysOf(timeline: ChangeView[], now: number): Stay[] {
  const times = timeline.map(({ at }) => Date.parse(at));
  return timeline.map((change, index) => {
    const from = times[index]!;
    const to = times[index + 1] ?? (hasEnded(change.step) ? from : Math.max(from, now));
    return { ...change, startMs: from - times[0]!, ms: to - from };
  });
}

/** The journal as it was fetched, and then the changes that have been pushed since, which need no round trip. */
export function useStays(id: string, fetched: ChangeView[]): Stay[] {
  const [pushed, setPushed] = useState<ChangeView[]>([]);
  useEffect(
    () =>
      lastChange.subscribe(() => {
        const change = lastChange.get();
        if (change?.id === id && 'step' in change) setPushed((earlier) => [...earlier, change]);
      }),
    [id],
  );
  const timeline = [...fetched];
  // After a gap, the next fetch has them all.
  for (const change of pushed) if (change.revision - 1 === timeline.at(-1)?.revision) timeline.push(change);
  return staysOf(timeline, useNow());
}
