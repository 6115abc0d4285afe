import { useEffect, useState } from 'react';
import { hasEnded } from '../../../machines/round/state.ts';
import type { ChangeView } from '../../contract/rounds/views.ts';
import { lastChange } from '../engine/changes.ts';
import { useNow } from '../engine/clock.ts';

/** A journal entry, and how long the round stood there. */
export interface TimelineEntry extends ChangeView {
  /** When the entry was made, counted from when the round was queued. */
  startMs: number;
  ms: number;
}

function entriesOf(timeline: ChangeView[], now: number): TimelineEntry[] {
  const times = timeline.map(({ at }) => Date.parse(at));
  return timeline.map((change, index) => {
    const from = times[index]!;
    const to = times[index + 1] ?? (hasEnded(change.step) ? from : Math.max(from, now));
    return { ...change, startMs: from - times[0]!, ms: to - from };
  });
}

/** The journal as it was fetched, and then the changes that have been pushed since, which need no round trip. */
export function useTimeline(id: string, fetched: ChangeView[]): TimelineEntry[] {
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
  // Changes after a gap are left out, since the next fetch has them all.
  for (const change of pushed) if (change.revision - 1 === timeline.at(-1)?.revision) timeline.push(change);
  return entriesOf(timeline, useNow());
}
