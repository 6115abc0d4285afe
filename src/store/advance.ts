import { randomUUID } from 'node:crypto';
import type { RoundEvent } from '../../machines/round/events.ts';
import type { Round } from '../../machines/round/record.ts';
import { reduce, type Reduction } from '../../machines/round/reduce.ts';
import { crashWindow } from '../base/crash-window.ts';
import { recall } from './archive-read.ts';
import { runScript, type Store } from './connection.ts';
import { stepWrites } from './journal.ts';
import { keys } from './keys.ts';
import type { Lease } from './leases.ts';
import { limitsOn, indexesOf, type Refusal } from './indexes.ts';
import { loadRound } from './records.ts';

export interface AdvanceOptions {
  /** A worker must give its lease: its writes count only while it holds the tab. */
  lease?: Lease;
  /** The answer's text, stored by the same commit that describes it. */
  text?: string;
  /** How many rounds the account may run at once. Needed only to admit a round. */
  slots?: number;
  /** The other accounts whose rounds count against `slots`. */
  sameLoginAccounts?: string[];
}

export type Advance =
  | ({ outcome: 'committed' } & Reduction)
  | { outcome: 'ignored' | 'lease_lost' | Exclude<Refusal, 'stale'>; round: Round };

/** The only way that a round changes: load, reduce, commit. */
export async function advance(
  store: Store,
  id: string,
  event: RoundEvent,
  { lease, text, slots = 0, sameLoginAccounts }: AdvanceOptions = {},
): Promise<Advance> {
  for (;;) {
    const { round: before, revision, stamp } = await loadRound(store, id);
    const reduction = reduce(before, { ...event, ...stamp });
    if (!reduction) return { outcome: 'ignored', round: before };

    const operation = randomUUID();
    const change = {
      revision,
      operation,
      lease,
      journal: keys.journal(id),
      limits: limitsOn(before, reduction.round, slots, stamp.account.heldByAnother, sameLoginAccounts),
      indexes: indexesOf(reduction.round),
      writes: stepWrites(before, reduction.round, event, revision + 1, operation),
    };
    crashWindow('before', event.type);
    const outcome = await runScript<'committed' | 'lease_lost' | Refusal>(
      store,
      'commit',
      id,
      change,
      ...(text === undefined ? [] : [text]),
    );
    if (outcome === 'stale') {
      // An ended round may have been read from the archive, and can be written only in Redis.
      if (before.endedAt !== null) await recall(store, id);
      continue;
    }
    if (outcome !== 'committed') return { outcome, round: before };
    crashWindow('after', event.type);
    return { outcome, ...reduction };
  }
}
