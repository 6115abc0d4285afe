import type { Round } from '../../machines/round/record.ts';
import { states } from '../../machines/round/state.ts';
import type { Store } from './connection.ts';
import { keys } from './keys.ts';
import { indexedValues } from './places.ts';
import { findRounds } from './records.ts';

const PAGE = 200;

export type Criteria = Partial<Record<keyof ReturnType<typeof indexedValues>, string>>;

/** Pages follow on by time, since an offset would skip a round for each that leaves the index meanwhile. */
async function* pagesOf(store: Store, index: string, since: number, size: number): AsyncGenerator<string[]> {
  for (let newest = '+inf'; ;) {
    const idsAndTimes = await store.zrevrangebyscore(index, newest, since, 'WITHSCORES', 'LIMIT', 0, size);
    const ids = idsAndTimes.filter((_, position) => position % 2 === 0);
    yield ids;
    const oldest = idsAndTimes.at(-1);
    if (oldest === undefined || ids.length < size) return;
    // The page may have ended among rounds from the same millisecond.
    yield (await store.zrevrangebyscore(index, oldest, oldest)).filter((id) => !ids.includes(id));
    newest = `(${oldest}`;
  }
}

/** Newest first, by way of the smallest index that applies. */
export async function listRounds(store: Store, criteria: Criteria, since: number, limit: number): Promise<Round[]> {
  const wanted = Object.entries(criteria).filter(([, value]) => value !== undefined) as [keyof Criteria, string][];
  const indexes = [keys.all, ...wanted.map(([field, value]) => keys.index(field, value))];
  const sizes = await Promise.all(indexes.map((index) => store.zcard(index)));
  const index = indexes[sizes.indexOf(Math.min(...sizes))]!;

  const found = new Map<string, Round>();
  for await (const ids of pagesOf(store, index, since, Math.min(limit, PAGE))) {
    for (const { round } of await findRounds(store, ids)) {
      if (wanted.every(([field, value]) => indexedValues(round)[field] === value)) found.set(round.id, round);
    }
    if (found.size >= limit) break;
  }
  return [...found.values()].slice(0, limit);
}

export async function countRounds(store: Store): Promise<Record<string, number>> {
  const sets = [
    ...states.map((state) => [state, keys.index('state', state)] as const),
    ['set_aside', keys.setAside] as const,
  ];
  return Object.fromEntries(
    await Promise.all(sets.map(async ([name, key]) => [name, await store.zcard(key)] as const)),
  );
}

export async function roundsWithJob(store: Store, profile: string): Promise<Round[]> {
  const found = await findRounds(store, await store.zrange(keys.withJob(profile), '0', '-1'));
  return found.map(({ round }) => round);
}
