import type { Round } from '../../../machines/round/record.ts';
import { hasEnded } from '../../../machines/round/state.ts';
import { holdsSlot } from '../../../machines/round/tags.ts';
import { misuse } from '../../base/errors.ts';
import { advance } from '../../store/advance.ts';
import { concerns } from '../../store/event-bus.ts';
import { loadRound } from '../../store/records.ts';
import { assertMaySend } from '../access.ts';
import type { Call } from '../services.ts';
import { wakeups } from '../waiting.ts';
import { hasCriteria } from './select.ts';

export type Decision = 'cancel' | 'retry' | 'recover' | 'resend';

const CANCEL_WAIT_MS = 10_000;

/** Waits for a running round to be cancelled by its worker, which first finds out whether the prompt was sent. */
async function awaitCancellation(call: Call, round: Round): Promise<Round> {
  let latest = round;
  for await (const _ of wakeups(call, CANCEL_WAIT_MS, (event) => concerns(event, round.id))) {
    latest = (await loadRound(call.store, round.id)).round;
    if (hasEnded(latest.step)) break;
  }
  return latest;
}

export async function applyDecision(type: Decision, chosen: Round[], call: Call): Promise<Round[]> {
  if (type !== 'cancel') for (const { request } of chosen) await assertMaySend(call, request);
  const changed: Round[] = [];
  // Waiting rounds go first: a slot that a cancelled round frees must not go to one that is about to be cancelled.
  const waitingFirst = (one: Round, other: Round): number => Number(holdsSlot(one)) - Number(holdsSlot(other));
  // A follow-up that is queued again before its parent would fail again at once.
  const oldestFirst = (one: Round, other: Round): number => one.createdAt - other.createdAt;
  for (const { id } of chosen.toSorted(type === 'cancel' ? waitingFirst : oldestFirst)) {
    const { outcome, round } = await advance(call.store, id, { type });
    if (outcome === 'committed') changed.push(round);
  }
  return Promise.all(
    changed.map(async (round) => (type === 'cancel' && !hasEnded(round.step) ? awaitCancellation(call, round) : round)),
  );
}

export function assertIdOrFilter(type: Decision | 'delete', id: string | undefined, filter: object): void {
  if ((id !== undefined) === hasCriteria(filter)) throw misuse(type, 'Give either an id or a filter.');
}
