import type { Round } from '../../machines/round/record.ts';
import { storeTime, type Store } from './connection.ts';
import { keys } from './keys.ts';
import { findRound } from './records.ts';

export function roundsWithKeys(store: Store, roundKeys: string[]): Promise<(Round | undefined)[]> {
  const find = async (key: string): Promise<Round | undefined> => {
    const id = await store.get(keys.byKey(key));
    return id === null ? undefined : (await findRound(store, id))?.round;
  };
  return Promise.all(roundKeys.map(find));
}

/** A rerun may add lines anywhere in a batch, so the order in which its rounds were made is not that of its file. */
export async function setAskedOrder(store: Store, ids: string[]): Promise<void> {
  const first = (await storeTime(store)) * 1000;
  if (ids.length > 0) await store.zadd(keys.askedOrder, ...ids.flatMap((id, line) => [first + line, id]));
}

export async function inAskedOrder(store: Store, rounds: Round[]): Promise<Round[]> {
  const rank = async (round: Round) => ({
    round,
    place: Number((await store.zscore(keys.askedOrder, round.id)) ?? round.createdAt * 1000),
  });
  return (await Promise.all(rounds.map(rank)))
    .toSorted((one, other) => one.place - other.place)
    .map(({ round }) => round);
}
