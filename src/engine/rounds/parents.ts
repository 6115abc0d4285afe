import { dependsOnParent } from '../../../machines/round/actions.ts';
import type { Round } from '../../../machines/round/record.ts';
import type { Store } from '../../store/connection.ts';
import { findRound } from '../../store/records.ts';
import { lastPartOf } from './continuations.ts';

/** The round that this one needs an answer from: null if that is no longer stored, undefined if it needs none. */
export async function awaitedParentOf(store: Store, round: Round): Promise<Round | null | undefined> {
  if (!dependsOnParent(round) || round.step === 'cancelled') return undefined;
  const named = await findRound(store, round.request.parentId!);
  return named ? lastPartOf(store, named.round) : null;
}
