import type { Round } from '../../../machines/round/record.ts';
import { hasEnded } from '../../../machines/round/state.ts';
import { holdsSlot } from '../../../machines/round/tags.ts';
import { SurfError } from '../../base/errors.ts';
import { advance } from '../../store/advance.ts';
import { concerns } from '../../store/event-bus.ts';
import { loadRound } from '../../store/records.ts';
import type { Call } from '../services.ts';
import { wakeups } from '../waiting.ts';

export type Decision = 'cancel' | 'retry' | 'recover' | 'resend';

const CANCEL_WAIT_MS = 10_000;

/** Waits for a running round to be cancelled by its worker, which first finds out whether the prompt was sent. */
async function awaitCancellation(call: Call, round: Round, until: number): Promise<Round> {
  let latest = round;
  for await (const _ of wakeups(call, until - Date.now(), (event) => concerns(event, round.id))) {
    latest = (await loadRound(call.store, round.id)).round;
    if (hasEnded(latest.step)) break;
  }
  return latest;
}

export async function applyDecision(type: Decision, chosen: Round[], call: Call): Promise<Round[]> {
  const changed: Round[] = [];
  // Waiting rounds go first: a slot that a cancelled round frees must not go to one that is about to be cancelled.
  for (const { id } of chosen.toSorted((one, other) => Number(holdsSlot(one)) - Number(holdsSlot(other)))) {
    const { outcome, round } = await advance(call.store, id, { type });
    if (outcome === 'committed') changed.push(round);
  }
  const until = Date.now() + CANCEL_WAIT_MS;
  return Promise.all(
    changed.map(async (round) =>
      type === 'cancel' && !hasEnded(round.step) ? awaitCancellation(call, round, until) : round,
    ),
  );
}

export function assertIdOrFilter(type: Decision | 'delete', id: string | undefined, filter: object): void {
  const isFiltered = Object.values(filter).some((value) => value !== undefined);
  if ((id !== undefined) === isFiltered)
    throw new SurfError('bad_usage', 'Give either an id or a filter.', { hint: `See: surf ${type} --help` });
}
