import type { Store } from '../../store/connection.ts';
import { findRound } from '../../store/records.ts';

/** Whether a step's prompt was never sent, so that it may be queued again. In a series, the first round decides. */
export async function wasNeverSent(store: Store, child: string): Promise<boolean> {
  const last = (await findRound(store, child))?.round;
  const firstId = last?.request.modes?.firstId;
  const first = firstId ? (await findRound(store, firstId))?.round : last;
  return first?.sent === 'no' && first.endedAt !== null;
}
