import type { RoundEvent } from '../../machines/round/events.ts';
import type { Round } from '../../machines/round/record.ts';
import { hasWaitedLong } from '../../machines/round/stalls.ts';
import { accountOf, stateOf } from '../../machines/round/state.ts';
import { iso } from '../base/time.ts';
import type { ChangeView } from '../contract/rounds/views.ts';
import { readJournalLines } from './archive-read.ts';
import type { Store } from './connection.ts';
import { keys } from './keys.ts';
import { outboxWrite } from './outbox.ts';
import { publishWrite } from './event-bus.ts';
import { sideWritesOf, type Write } from './indexes.ts';

type Cause = RoundEvent | { type: 'dispatched' };

function detailOf(cause: Cause, round: Round): string | null {
  const proof = 'proof' in cause ? cause.proof : undefined;
  const code = ('problem' in cause ? cause.problem : (round.problem ?? ('code' in cause ? cause : null)))?.code;
  return [proof, 'warm' in cause && cause.warm, code].filter(Boolean).join(', ') || null;
}

/** Writes a round's record, and beside it the fields that scripts read, so that Lua never parses a record. */
export function recordWrite(round: Round, revision: number): Write {
  const fields = {
    record: JSON.stringify(round),
    revision: String(revision),
    state: stateOf(round),
    account: accountOf(round),
    job: round.jobId ?? '',
    fingerprint: round.request.fingerprint,
    endedAt: String(round.endedAt ?? ''),
  };
  return ['HSET', keys.round(round.id), ...Object.entries(fields).flat()];
}

/** All that one transition writes: the record, its outbox and journal entries, its side writes and its event. */
export function stepWrites(
  before: Round | null,
  round: Round,
  cause: Cause,
  revision: number,
  operation: string,
): Write[] {
  const change: ChangeView = {
    id: round.id,
    revision,
    at: iso(round.updatedAt),
    event: cause.type,
    state: stateOf(round),
    step: round.step,
    detail: detailOf(cause, round),
  };
  const hasStopped = before && before.step !== round.step && (round.endedAt !== null || round.step === 'needsHuman');
  const isNotable = hasStopped || (before && !hasWaitedLong(before) && hasWaitedLong(round));
  return [
    recordWrite(round, revision),
    ...(isNotable ? [outboxWrite(round.request.machine, change)] : []),
    ['RPUSH', keys.journal(round.id), JSON.stringify({ ...change, operation })],
    ...sideWritesOf(before, round),
    publishWrite({ kind: 'change', id: round.id, account: accountOf(round), change }),
  ];
}

export async function readJournal(store: Store, id: string, afterRevision = 0): Promise<ChangeView[]> {
  const entries = await readJournalLines(store, id, afterRevision);
  return entries.map((entry) => {
    const { operation: _, ...change } = JSON.parse(entry) as ChangeView & { operation: string };
    return change;
  });
}
