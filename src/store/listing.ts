import type { Round } from '../../machines/round/record.ts';
import { hasEnded, states } from '../../machines/round/state.ts';
import { runHasEnded, runStates } from '../../machines/workflow/state.ts';
import { isRunId } from '../contract/ids.ts';
import { readFields } from './archive-read.ts';
import type { Store } from './connection.ts';
import { isNamedSet } from './record-dumps.ts';
import { keys } from './keys.ts';
import { indexedValues } from './indexes.ts';
import { readRounds } from './records.ts';

export const PAGE_SIZE = 200;
const SCANNED_AT_ONCE = 5000;

export type Criteria = Partial<Record<keyof ReturnType<typeof indexedValues>, string>>;
/** A position in a listing, which is newest first. The next page starts just after it. */
export type Cursor = Pick<Round, 'createdAt' | 'id'>;

export const formatCursor = (cursor: Cursor | undefined): string | null =>
  cursor ? `${cursor.createdAt}_${cursor.id}` : null;

export const parseCursor = (text: string | undefined): Cursor | undefined =>
  text === undefined ? undefined : { createdAt: Number.parseFloat(text), id: text.slice(text.indexOf('_') + 1) };

const newestFirst = (one: Cursor, other: Cursor): number =>
  other.createdAt - one.createdAt || Number(other.id > one.id) - Number(other.id < one.id);

/**
 * The next `size` or so of a sorted set. It pages by time, since an offset would skip ids when others leave the set.
 */
async function pageInRedis(store: Store, index: string, since: number, size: number, after?: Cursor) {
  // The last page may have ended among rounds from the same millisecond.
  const ties = after ? await store.zrevrangebyscore(index, after.createdAt, Math.max(since, after.createdAt)) : [];
  const until = after ? `(${after.createdAt}` : '+inf';
  const flat = await store.zrevrangebyscore(index, until, since, 'WITHSCORES', 'LIMIT', 0, size);
  const page: Cursor[] = [
    ...ties.filter((id) => id < after!.id).map((id) => ({ id, createdAt: after!.createdAt })),
    ...flat.flatMap((id, at) => (at % 2 === 0 ? { id, createdAt: Number(flat[at + 1]) } : [])),
  ];
  return { page, last: flat.length < 2 * size ? undefined : page.at(-1) };
}

/** Only what has ended is archived, so a list of the unfinished need not read the archive. */
const unfinishedLists = new Set([
  ...states.filter((state) => !hasEnded(state)).map((state) => keys.index('state', state)),
  ...runStates.filter((state) => !runHasEnded(state)).map((state) => keys.runs(state)),
]);

/** What the archive may have of these sets between two times, in groups, of which the newest comes first. */
function archivedIn({ home }: Store, sets: string[], since: number, until = Infinity): Iterable<Cursor[]> {
  if (sets.some((set) => unfinishedLists.has(set))) return [];
  const named = sets.find(isNamedSet);
  return named ? [home.archive.index.named(named)] : home.archive.index.listed(sets, since, until);
}

/** Ids from Redis and the archive, newest first: all that are in every one of these sets, and perhaps others. */
export async function* pagesOf(
  store: Store,
  sets: string[],
  since: number,
  size: number,
  cursor?: Cursor,
): AsyncGenerator<string[]> {
  const sizes = await Promise.all(sets.map((set) => store.zcard(set)));
  const smallest = sets[sizes.indexOf(Math.min(...sizes))]!;
  for (let after = cursor; ;) {
    // Redis first: one that leaves it meanwhile is in the archive by then.
    const { page, last } = await pageInRedis(store, smallest, since, size, after);
    const isInPage = (one: Cursor): boolean =>
      one.createdAt >= since && (!after || newestFirst(after, one) < 0) && (!last || newestFirst(one, last) <= 0);
    let live = page;
    for (const group of archivedIn(store, sets, last?.createdAt ?? since, after?.createdAt)) {
      const archived = group.filter(isInPage).toSorted(newestFirst);
      const oldest = archived.at(-1);
      if (!oldest) continue;
      const merged = [...archived, ...live.filter((one) => newestFirst(one, oldest) <= 0)].toSorted(newestFirst);
      live = live.filter((one) => newestFirst(one, oldest) > 0);
      const ids = [...new Set(merged.map(({ id }) => id))];
      for (let at = 0; at < ids.length; at += size) yield ids.slice(at, at + size);
    }
    yield live.map(({ id }) => id);
    if (!last) return;
    after = last;
  }
}

/** The rounds that match and, if it is given, are `among` these ids. Newest first, and a page at a time. */
export async function* scanRounds(
  store: Store,
  criteria: Criteria,
  since: number,
  size = PAGE_SIZE,
  cursor?: Cursor,
  among?: Set<string>,
): AsyncGenerator<Round[]> {
  const wanted = Object.entries(criteria).filter(([, value]) => value !== undefined) as [keyof Criteria, string][];
  const sets = [keys.all, ...wanted.map(([field, value]) => keys.index(field, value))];
  for await (const ids of pagesOf(store, sets, since, Math.min(size, PAGE_SIZE), cursor)) {
    const rounds = await readRounds(store, among ? ids.filter((id) => among.has(id)) : ids);
    yield rounds.filter((round) => wanted.every(([field, value]) => indexedValues(round)[field] === value));
  }
}

export async function listRounds(store: Store, criteria: Criteria, since: number, limit: number): Promise<Round[]> {
  const found: Round[] = [];
  for await (const page of scanRounds(store, criteria, since, limit)) if (found.push(...page) >= limit) break;
  return found.slice(0, limit);
}

/** Whether a round's id, label, title, prompt or answer contains `text`, in upper or lower case. */
export async function mentions(store: Store, { id, request }: Round, text: string): Promise<boolean> {
  const has = (field: string | null): boolean => !!field?.toLowerCase().includes(text.toLowerCase());
  return (
    has(id) ||
    has(request.panel?.id ?? null) ||
    has(request.label) ||
    has(request.title) ||
    ((await readFields(store, id, 'prompt', 'answer')) ?? []).some(has)
  );
}

/** The ids of the rounds or runs that start with `prefix`, which has only letters, digits and `_`. Of many, only some. */
export async function idsStartingWith(store: Store, prefix: string): Promise<string[]> {
  const scan = { match: `${prefix}*`, count: SCANNED_AT_ONCE };
  const ids = new Set<string>();
  // Redis first: one that leaves it meanwhile is in an archive by then.
  for (const open of [
    () => store.zscanStream(isRunId(prefix) ? keys.runs() : keys.all, scan),
    () => store.hscanStream(keys.archived, scan),
  ])
    for await (const pairs of open() as AsyncIterable<string[]>)
      for (let at = 0; at < pairs.length; at += 2) ids.add(pairs[at]!);
  for (const id of await store.home.archive.index.idsStartingWith(prefix, SCANNED_AT_ONCE)) ids.add(id);
  return [...ids].toSorted().toReversed();
}

export async function roundsWithJob(store: Store, ...profiles: string[]): Promise<Round[]> {
  const ids = await Promise.all(profiles.map((profile) => store.zrange(keys.withJob(profile), '0', '-1')));
  return readRounds(store, ids.flat());
}
