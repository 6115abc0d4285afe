import type { Round } from '../../machines/round/record.ts';
import type { Run } from '../../machines/workflow/record.ts';
import { DAY_MS } from '../base/time.ts';
import { isRunId } from '../contract/ids.ts';
import { parseJson } from '../base/json-lines.ts';
import type { Row } from './archive-index.ts';
import type { RecordDump } from './archive.ts';
import { runScript, type Store } from './connection.ts';
import { keys } from './keys.ts';
import { parseRecordOf, parseRun } from './migrate.ts';
import type { Indexes, Write } from './indexes.ts';

/* Moves whole rounds and runs, as `RecordDump`s, between Redis and the home. */

/** The longest period of a budget. */
const BUDGET_WINDOW_MS = DAY_MS;

/** Prefixes of the short sorted sets, which the archive's index finds by name. */
const namedSets = [
  keys.bySentinel(''),
  keys.byAnswer(''),
  keys.sentIn(''),
  keys.blobUsers(''),
  keys.index('panel', ''),
  keys.index('parent', ''),
];
export const isNamedSet = (set: string): boolean => namedSets.some((prefix) => set.startsWith(prefix));

/** Prefixes of the sorted sets that are scored by time. The archive's index leaves them out. */
const timeSets = [keys.ended(''), keys.endedAs(''), keys.runsEnded(''), keys.spent('')];

const pairsIn = (flat: string[]): Record<string, string> =>
  Object.fromEntries(flat.flatMap((name, at) => (at % 2 === 0 ? [[name, flat[at + 1]!]] : [])));

const indexesIn = ({ fields }: RecordDump): Indexes => JSON.parse(fields.places ?? '{}') as Indexes;
const revisionIn = ({ fields }: RecordDump): number => Number(fields.revision ?? 0);

/** Parses a dump's record. Undefined if that cannot be read. */
export function recordIn({ id, fields: { record = '' } }: RecordDump): Round | Run | undefined {
  const parsed = isRunId(id) ? parseRun(parseJson(record)) : parseRecordOf(id, record);
  return 'flaw' in parsed ? undefined : 'run' in parsed ? parsed.run : parsed.round;
}

/** A record's pointers: the Redis keys whose value is its id. The `lasting` ones still work once it is archived. */
export function pointersTo(record: Round | Run | undefined): { lasting: string[]; all: string[] } {
  if (!record) return { lasting: [], all: [] };
  const isRound = 'request' in record;
  const { key, fingerprint } = isRound ? record.request : record;
  const byKey = key === null ? [] : [isRound ? keys.byKey(key) : keys.runByKey(key)];
  const all = [keys.byFingerprint(fingerprint), ...byKey];
  return { lasting: isRound ? byKey : all, all };
}

export function rowOf(dump: RecordDump, record: Round | Run): Row {
  const indexes = indexesIn(dump);
  const sets = Object.keys(indexes);
  const ended = 'request' in record ? keys.ended(record.request.machine) : keys.runsEnded(record.machine);
  return {
    id: dump.id,
    createdAt: record.createdAt,
    keptFrom: indexes[ended] ?? record.updatedAt,
    lists: sets.filter((set) => !isNamedSet(set) && !timeSets.some((prefix) => set.startsWith(prefix))),
    names: [...sets.filter(isNamedSet), ...pointersTo(record).lasting],
  };
}

/** Reads all that Redis has of a round or run. Undefined if it is not there. */
export async function dumpRecord(store: Store, id: string): Promise<RecordDump | undefined> {
  const dumped = await runScript<[string[], string[], string[], string[], string | null] | null>(store, 'dump', id, {
    journal: keys.journal(id),
    nodes: keys.runNodes(id),
    samples: keys.progressSamples(id),
    askedOrder: keys.askedOrder,
  });
  if (!dumped) return undefined;
  const [fields, journal, nodes, glimpses, askedOrder] = dumped;
  return { id, fields: pairsIn(fields), journal, nodes: pairsIn(nodes), glimpses, askedOrder: askedOrder ?? null };
}

/** Copies a record to the home, unless it is past `revision`. A failure is ignored, since Redis has the record. */
export async function writeHomeCopy(store: Store, id: string, revision?: number): Promise<void> {
  const dump = await dumpRecord(store, id);
  if (dump && (revision ?? revisionIn(dump)) === revisionIn(dump))
    await store.home.archive.writeCopy(dump).catch(() => {});
}

const partsOf = (id: string): string[] => [keys.journal(id), keys.runNodes(id), keys.progressSamples(id)];

export type History = Pick<RecordDump, 'journal' | 'nodes'>;

/** The writes that put back a journal, and the statuses of a run's steps. */
export const historyWrites = (id: string, { journal, nodes }: History): Write[] => [
  ...journal.map((line) => ['RPUSH', keys.journal(id), line]),
  ...Object.entries(nodes).map((node) => ['HSET', keys.runNodes(id), ...node]),
];

/** Puts a dump back into Redis. False if Redis has the record already, at that revision or a later one. */
export async function reinstateDump(store: Store, dump: RecordDump): Promise<boolean> {
  const { id, fields, glimpses, askedOrder } = dump;
  const writes: Write[] = [
    ['DEL', ...partsOf(id)],
    ['HDEL', keys.archived, id],
    // A record that comes back after its deletion, and before its files are erased, must keep those files.
    ['SREM', keys.deleted(store.home.machine), id],
    ...historyWrites(id, dump),
    ...glimpses.map((sample) => ['RPUSH', keys.progressSamples(id), sample]),
    ...(askedOrder === null ? [] : [['ZADD', keys.askedOrder, 'NX', askedOrder, id]]),
    ...pointersTo(recordIn(dump)).all.map((pointer) => ['SET', pointer, id, 'NX']),
  ];
  const change = { revision: revisionIn(dump), indexes: indexesIn(dump), writes };
  return (await runScript(store, 'reinstate', id, change, ...Object.entries(fields).flat())) === 1;
}

interface Removal {
  revision: number;
  /** The record's pointers. Each is removed if it still has this id. */
  pointers: string[];
  /** The record's sorted sets. It stays in those of budgets, since what it has spent stays spent. */
  indexes: Indexes;
  writes: Write[];
  /** A key whose presence forbids the removal. */
  unless?: string;
}

export const removalOf = (dump: RecordDump): Pick<Removal, 'revision' | 'indexes'> => ({
  revision: revisionIn(dump),
  indexes: indexesIn(dump),
});

/** Takes a round or run out of Redis. False if it has changed since that revision. */
export async function removeRecord(store: Store, id: string, { indexes, writes, ...terms }: Removal): Promise<boolean> {
  const spent = Object.entries(indexes).filter(([set]) => set.startsWith(keys.spent('')));
  const change = {
    ...terms,
    indexes: Object.fromEntries(spent),
    writes: [
      ['DEL', keys.record(id), ...partsOf(id), keys.heartbeat(id), keys.evidence(id)],
      ['ZREM', keys.askedOrder, id],
      ...spent.map(([set]) => ['ZREMRANGEBYSCORE', set, '-inf', String(Date.now() - 2 * BUDGET_WINDOW_MS)]),
      ...writes,
    ],
  };
  return (await runScript(store, 'remove', id, change)) === 1;
}
