import { problems } from '../../machines/round/problems.ts';
import type { Round } from '../../machines/round/record.ts';
import { hasEnded, states } from '../../machines/round/state.ts';
import { HOUR_MS } from '../base/time.ts';
import { sizesOf } from './archive-read.ts';
import { storeTime, type Store } from './connection.ts';
import { keys } from './keys.ts';
import { readRounds } from './records.ts';

/* Each figure is a count of a sorted set, so that none costs more as rounds pile up. */

const setsOf = (field: string, values: readonly string[]): Record<string, string> =>
  Object.fromEntries(values.map((value) => [value, keys.index(field, value)]));

export function countRounds(store: Store): Promise<Record<string, number>> {
  return sizesOf(store, { ...setsOf('state', states), set_aside: keys.setAside });
}

/** Counts the rounds with each problem code, and leaves out the codes that none has. */
export async function countCodes(store: Store): Promise<Record<string, number>> {
  const counts = await sizesOf(store, setsOf('code', Object.keys(problems)));
  return Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0));
}

export function countEndingsByHour(store: Store, now: number, hours: number) {
  const countHour = async (_: unknown, position: number) => {
    const from = (Math.floor(now / HOUR_MS) - hours + 1 + position) * HOUR_MS;
    const count = (state: string): Promise<number> => store.zcount(keys.endedAs(state), from, `(${from + HOUR_MS}`);
    const [captured, failed, cancelled] = await Promise.all([count('captured'), count('failed'), count('cancelled')]);
    return { from, captured, failed, cancelled };
  };
  return Promise.all(Array.from({ length: hours }, countHour));
}

/** The latest captured rounds, oldest first. */
export async function latestCaptured(store: Store, count: number): Promise<Round[]> {
  return readRounds(store, await store.zrange(keys.endedAs('captured'), String(-count), '-1'));
}

/** When the oldest unfinished round was made or, if there is none, now. */
export async function oldestUnfinished(store: Store): Promise<number> {
  const firsts = await Promise.all(
    states
      .filter((state) => !hasEnded(state))
      .map((state) => store.zrange(keys.index('state', state), '0', '0', 'WITHSCORES')),
  );
  return Math.min(await storeTime(store), ...firsts.flatMap(([, createdAt]) => (createdAt ? Number(createdAt) : [])));
}
