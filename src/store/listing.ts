import type { Round } from '../../machines/round/record.ts';
import type { Store } from './connection.ts';
import { keys } from './keys.ts';
import { indexedValues } from './places.ts';
import { findRounds } from './records.ts';

export const PAGE = 200;

export type Criteria = Partial<Record<keyof ReturnType<typeof indexedValues>, string>>;
/** A round's or run's place in the order, newest first: a listing goes on from just after it. */
export type Cursor = Pick<Round, 'createdAt' | 'id'>;

export const cursorText = (cursor: Cursor | undefined): string | null =>
  cursor ? `${cursor.createdAt}_${cursor.id}` : null;

export const cursorIn = (text: string | undefined): Cursor | undefined =>
  text === undefined ? undefined : { createdAt: Number.parseFloat(text), id: text.slice(text.indexOf('_') + 1) };

/** Pages follow on by time, since an offset would skip a round for each that leaves the index meanwhile. */
export async function* pagesOf(
  store: Store,
  index: string,
  since: number,
  size: number,
  cursor?: Cursor,
): AsyncGenerator<string[]> {
  for (let after = cursor; ;) {
    if (after) {
      const { createdAt, id: last } = after;
      // The last page may have ended among rounds from the same millisecond.
      yield (await store.zrevrangebyscore(index, createdAt, Math.max(since, createdAt))).filter((id) => id < last);
    }
    const idsAndTimes = await store.zrevrangebyscore(
      index,
      after ? `(${after.createdAt}` : '+inf',
      since,
      'WITHSCORES',
      'LIMIT',
      0,
      size,
    );
    yield idsAndTimes.filter((_, position) => position % 2 === 0);
    if (idsAndTimes.length < 2 * size) return;
    after = { id: idsAndTimes.at(-2)!, createdAt: Number(idsAndTimes.at(-1)) };
  }
}

/** The rounds that match, newest first and a page at a time, by way of the smallest index that applies. */
export async function* scanRounds(
  store: Store,
  criteria: Criteria,
  since: number,
  size = PAGE,
  cursor?: Cursor,
): AsyncGenerator<Round[]> {
  const wanted = Object.entries(criteria).filter(([, value]) => value !== undefined) as [keyof Criteria, string][];
  const indexes = [keys.all, ...wanted.map(([field, value]) => keys.index(field, value))];
  const sizes = await Promise.all(indexes.map((index) => store.zcard(index)));
  for await (const ids of pagesOf(
    store,
    indexes[sizes.indexOf(Math.min(...sizes))]!,
    since,
    Math.min(size, PAGE),
    cursor,
  )) {
    const rounds = (await findRounds(store, ids)).map(({ round }) => round);
    yield rounds.filter((round) => wanted.every(([field, value]) => indexedValues(round)[field] === value));
  }
}

export async function listRounds(store: Store, criteria: Criteria, since: number, limit: number): Promise<Round[]> {
  const found: Round[] = [];
  for await (const page of scanRounds(store, criteria, since, limit)) if (found.push(...page) >= limit) break;
  return found.slice(0, limit);
}

/** Whatever its case. */
export async function mentions(store: Store, { id, request }: Round, text: string): Promise<boolean> {
  const has = (place: string | null): boolean => !!place?.toLowerCase().includes(text.toLowerCase());
  return (
    has(id) ||
    has(request.panel?.id ?? null) ||
    has(request.label) ||
    has(request.title) ||
    (await store.hmget(keys.round(id), 'prompt', 'answer')).some(has)
  );
}

export async function roundsWithJob(store: Store, ...profiles: string[]): Promise<Round[]> {
  const ids = await Promise.all(profiles.map((profile) => store.zrange(keys.withJob(profile), '0', '-1')));
  return (await findRounds(store, ids.flat())).map(({ round }) => round);
}
