import { isPanelId } from '../../contract/ids.ts';
import type { Store } from '../../store/connection.ts';
import { findPanel } from '../../store/panels.ts';
import { findRound } from '../../store/records.ts';
import { viewPanel } from '../panels/view.ts';

/** Whether a step's prompt was never sent, so that it may be queued again. In a series, the first round decides. */
export async function wasNeverSent(store: Store, child: string): Promise<boolean> {
  const last = (await findRound(store, child))?.round;
  const firstId = last?.request.modes?.firstId;
  const first = firstId ? (await findRound(store, firstId))?.round : last;
  return first?.sent === 'no' && first.endedAt !== null;
}

/** How a stopped step's round or panel stands: `alive` if it has or may yet get an answer, or else `unsent` or `sent`. */
export async function standingOf(store: Store, child: string): Promise<'alive' | 'unsent' | 'sent'> {
  const panel = isPanelId(child) ? await findPanel(store, child) : undefined;
  const state = panel
    ? (await viewPanel(store, panel, { withText: false })).state
    : (await findRound(store, child))?.round.step;
  if (state && state !== 'failed' && state !== 'cancelled') return 'alive';
  return (await wasNeverSent(store, child)) ? 'unsent' : 'sent';
}
