import type { Round } from '../../machines/round/record.ts';
import { followPointer, ifInRedis, readStored } from './archived.ts';
import { storeTime, type Store } from './connection.ts';
import { keys } from './keys.ts';
import { findRound } from './records.ts';

export function roundsWithKeys(store: Store, roundKeys: string[]): Promise<(Round | undefined)[]> {
  const find = async (key: string): Promise<Round | undefined> => {
    const id = await followPointer(store, keys.byKey(key));
    return id === null ? undefined : (await findRound(store, id))?.round;
  };
  return Promise.all(roundKeys.map(find));
}

async function askedPlaceOf(store: Store, id: string): Promise<number | undefined> {
  const fromRedis = () => ifInRedis(store, id, store.zscore(keys.askedOrder, id));
  return Number(await readStored(store, id, fromRedis, ({ askedOrder }) => askedOrder)) || undefined;
}

/** A rerun may add lines anywhere in a batch, so the order in which its rounds were made is not that of its file. */
export async function setAskedOrder(store: Store, ids: string[]): Promise<void> {
  const known = await Promise.all(ids.map((id) => askedPlaceOf(store, id)));
  if (known.every((place = 0, line) => place > (known[line - 1] ?? 0))) return;
  const first = (await storeTime(store)) * 1000;
  const { archive } = store.home;
  const places = new Map(ids.map((id, line) => [id, String(first + line)]));
  await archive.exclusively(async () => {
    const live = ids.filter((id) => !archive.has(id));
    if (live.length > 0) await store.zadd(keys.askedOrder, ...live.flatMap((id) => [places.get(id)!, id]));
    for (const [id, askedOrder] of places) {
      const entry = await archive.read(id);
      if (entry) await archive.replace({ ...entry, askedOrder });
    }
  });
}

export async function inAskedOrder(store: Store, rounds: Round[]): Promise<Round[]> {
  const rank = async (round: Round) => ({
    round,
    place: (await askedPlaceOf(store, round.id)) ?? round.createdAt * 1000,
  });
  return (await Promise.all(rounds.map(rank)))
    .toSorted((one, other) => one.place - other.place)
    .map(({ round }) => round);
}
