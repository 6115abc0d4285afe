import { SurfError } from '../base/errors.ts';
import { poll } from '../base/poll.ts';
import type { RecordDump } from './archive.ts';
import { runScript, unionOf, type Store } from './connection.ts';
import { dumpRecord, isNamedSet, recordIn, reinstateDump, rowOf } from './record-dumps.ts';
import { keys } from './keys.ts';
import { publish } from './event-bus.ts';

/*
 * Reads a round or run from Redis or the archive. An archived record is recalled to Redis only to be written to, or for
 * another machine. A move writes the new copy before it removes the old, and readers ask Redis first.
 */

/** How long another machine gets to recall a record: well within the time that queueing a round may take. */
const REMOTE_WAIT_MS = 3000;
const REMOTE_POLL_MS = 25;

const hold = (store: Store, id: string): Promise<1 | string | null> =>
  runScript(store, 'hold', id, { archived: keys.archived, inUse: keys.inUse(id) });

async function recallFromHome(store: Store, id: string): Promise<boolean> {
  const { archive } = store.home;
  const dump = await archive.read(id);
  if (!dump) return (await hold(store, id)) === 1;
  const record = recordIn(dump);
  // The file's digest is right and only readable records are archived, so a newer surf wrote this one.
  if (!record) throw new SurfError('record_too_new', `A newer surf archived ${id}.`, { details: { id } });
  await reinstateDump(store, dump);
  await hold(store, id);
  await archive.release([rowOf(dump, record)]);
  return true;
}

async function recallFrom(store: Store, machine: string, id: string): Promise<boolean> {
  await publish(store, { kind: 'recall', recalled: id, machine });
  const where = await poll(() => hold(store, id), {
    timeoutMs: REMOTE_WAIT_MS,
    intervalMs: REMOTE_POLL_MS,
    until: (at) => at !== machine,
  });
  if (where !== machine) return where === 1;
  throw new SurfError('archived_elsewhere', `${id} is archived in the home of ${machine}, which does not answer.`, {
    details: { id },
  });
}

/** Brings a record into Redis if it is archived, and keeps it there for a minute. False if it is stored nowhere. */
export async function recall(store: Store, id: string): Promise<boolean> {
  const { archive, machine } = store.home;
  const where = await hold(store, id);
  if (where === 1) return true;
  if (archive.has(id)) return archive.exclusively(() => recallFromHome(store, id));
  if (where !== null && where !== machine) return recallFrom(store, where, id);
  // The record may have come back to Redis since the first check.
  const whereNow = await hold(store, id);
  if (whereNow !== machine) return whereNow === 1;
  if (archive.has(id)) return recall(store, id);
  throw new SurfError('record_corrupt', `${id} was archived in this home, but its file is missing.`, {
    details: { id },
    hint: `Put back ${store.home.paths.archive}, or give it up and free its key: surf delete ${id}`,
  });
}

/** Reads part of a round or run: `fromRedis` gives undefined if it is not there. Undefined if it is stored nowhere. */
export async function readStored<Part>(
  store: Store,
  id: string,
  fromRedis: () => Promise<Part | undefined>,
  fromArchive: (dump: RecordDump) => Part | Promise<Part>,
): Promise<Part | undefined> {
  const part = await fromRedis();
  if (part !== undefined) return part;
  const dump = await store.home.archive.read(id);
  if (dump) return fromArchive(dump);
  return (await recall(store, id)) ? fromRedis() : undefined;
}

export const readRecordDump = (store: Store, id: string): Promise<RecordDump | undefined> =>
  readStored(
    store,
    id,
    () => dumpRecord(store, id),
    (dump) => dump,
  );

/** The result of `read`, or undefined if the record is not in Redis. That is checked after the read, in case it moves. */
export async function ifInRedis<Part>(store: Store, id: string, read: Promise<Part>): Promise<Part | undefined> {
  const [part, exists] = await Promise.all([read, store.exists(keys.record(id))]);
  return exists ? part : undefined;
}

export async function isStored(store: Store, id: string): Promise<boolean> {
  const isInRedis = async (): Promise<boolean> => (await store.exists(keys.record(id))) === 1;
  // Redis is asked twice, since the record may be moving back to it.
  return (
    (await isInRedis()) ||
    store.home.archive.has(id) ||
    (await isInRedis()) ||
    (await store.hexists(keys.archived, id)) === 1
  );
}

/** Reads fields of a record's hash. Undefined if the record is stored nowhere. */
export function readFields(store: Store, id: string, ...names: string[]): Promise<(string | null)[] | undefined> {
  const fromRedis = async (): Promise<(string | null)[] | undefined> => {
    const [revision, ...values] = await store.hmget(keys.record(id), 'revision', ...names);
    return revision === null && values.every((value) => value === null) ? undefined : values;
  };
  return readStored(store, id, fromRedis, ({ fields }) => names.map((name) => fields[name] ?? null));
}

/** Reads lines of a record's journal. `from` and `to` count as in a Redis list. */
export async function readJournalLines(store: Store, id: string, from: number, to = -1): Promise<string[]> {
  const lines = await readStored(
    store,
    id,
    () => ifInRedis(store, id, store.lrange(keys.journal(id), from, to)),
    ({ journal }) => journal.slice(from, to + 1 || undefined),
  );
  return lines ?? [];
}

/** The id that a key or a fingerprint leads to. */
export async function followPointer(store: Store, pointer: string): Promise<string | null> {
  return (await store.get(pointer)) ?? store.home.archive.index.named(pointer).at(-1)?.id ?? null;
}

/** Recalls these ids and the pointer's, since the `create` script looks for duplicates only in Redis. */
export async function recallDuplicates(store: Store, ids: string[], pointer?: string): Promise<void> {
  const duplicate = pointer && (await followPointer(store, pointer));
  await Promise.all([...ids, ...(duplicate ? [duplicate] : [])].map((id) => recall(store, id)));
}

/** The members of a sorted set, with those that are archived. Oldest first. */
export async function membersOf(store: Store, ...sets: string[]): Promise<string[]> {
  const { index } = store.home.archive;
  const inRedis = (): Promise<[string, number][]> => unionOf(store, sets);
  const live = await inRedis();
  const archived = sets.flatMap((set) => (isNamedSet(set) ? index.named(set) : [...index.listed([set])].flat()));
  // Redis is read again, since an id that has just moved back there has left the archive's lists.
  const recalled = sets.every(isNamedSet) ? [] : await inRedis();
  const times = new Map([...archived.map(({ id, createdAt }) => [id, createdAt] as const), ...live, ...recalled]);
  return [...times].toSorted(([a, one], [b, other]) => one - other || (a < b ? -1 : 1)).map(([id]) => id);
}

/** The size of each sorted set, with those that are archived. */
export async function sizesOf(store: Store, sets: Record<string, string>): Promise<Record<string, number>> {
  const live = await Promise.all(Object.values(sets).map((set) => store.zcard(set)));
  const archived = store.home.archive.index.count(Object.values(sets));
  return Object.fromEntries(Object.keys(sets).map((name, at) => [name, live[at]! + archived[at]!]));
}

/** The other machines that have moved something from this Redis to their homes. */
export async function otherMachinesWithArchives(store: Store): Promise<string[]> {
  return [...new Set(await store.hvals(keys.archived))].filter((machine) => machine !== store.home.machine);
}
