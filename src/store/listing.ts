import type { Round } from '../../machines/round/record.ts';
import { states } from '../../machines/round/state.ts';
import type { Store } from './connection.ts';
import { keys } from './keys.ts';
import { indexedValues } from './places.ts';
import { findRounds } from './records.ts';

const PAGE = 200;

export type Criteria = Partial<Record<keyof ReturnType<typeof indexedValues>, string>>;

/** Newest first, by way of the smallest index that applies. */
export async function listRounds(store: Store, criteria: Criteria, since: number, limit: number): Promise<Round[]> {
  const wanted = Object.entries(criteria).filter(([, value]) => value !== undefined) as [keyof Criteria, string][];
  const indexes = [keys.all, ...wanted.map(([field, value]) => keys.index(field, value))];
  const sizes = await Promise.all(indexes.map((index) => store.zcard(index)));
  const index = indexes[sizes.indexOf(Math.min(...sizes))]!;

  const found = new Map<string, Round>();
  const page = Math.min(limit, PAGE);
  for (let offset = 0; found.size < limit; offset += page) {
    const ids = await store.zrevrangebyscore(index, '+inf', since, 'LIMIT', offset, page);
    for (const { round } of await findRounds(store, ids)) {
      if (wanted.every(([field, value]) => indexedValues(round)[field] === value)) found.set(round.id, round);
    }
    if (ids.length < page) break;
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
