import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Round } from '../../machines/round/record.ts';
import type { Run } from '../../machines/workflow/record.ts';
import { isRunId } from '../contract/ids.ts';
import { sweepLongReplies } from '../home/long-replies.ts';
import type { Row } from './archive-index.ts';
import type { Store } from './connection.ts';
import { dumpRecord, pointersTo, recordIn, removalOf, removeRecord, rowOf } from './record-dumps.ts';
import { keys } from './keys.ts';
import { roundsInPanel } from './panels.ts';
import { indexesOf, type Indexes } from './indexes.ts';
import { findRound, type LoadedRound } from './records.ts';
import type { LoadedRun } from './runs.ts';

const ERASED_AT_ONCE = 500;

/** Whether a round comes from the same command as its parent: as a `--follow-up`, a continuation or a repair. */
export const isInSeries = ({ request: { modes } }: Round): boolean =>
  !!(modes?.continues || modes?.repairs || modes?.firstId);

/** The rounds that would queue this one again if they outlived it: its panel's, or those earlier in its series. */
export async function originRoundsOf(store: Store, round: Round): Promise<Round[]> {
  const { panel, parentId } = round.request;
  if (panel) return roundsInPanel(store, panel.id);
  const parent = parentId && isInSeries(round) && (await findRound(store, parentId))?.round;
  return parent ? [parent, ...(await originRoundsOf(store, parent))] : [];
}

interface DeletionTarget {
  record?: Round | Run;
  revision: number;
  indexes?: Indexes;
  /** The machine whose home has its files. */
  machine: string;
}

/**
 * Removes a record from Redis. The same write lists it for `eraseDeleted`, so that no crash leaves its files behind.
 */
function remove(
  store: Store,
  id: string,
  { record, revision, indexes = {}, machine }: DeletionTarget,
): Promise<boolean> {
  const writes = [
    ['ZREM', keys.owingFiles(machine), id],
    ['HDEL', keys.archived, id],
    ['SADD', keys.deleted(machine), id],
  ];
  return removeRecord(store, id, { revision, indexes, pointers: pointersTo(record).all, writes });
}

/** Deletes a round. False if it has changed since it was loaded. */
export const deleteRound = (store: Store, { round, revision }: LoadedRound): Promise<boolean> =>
  remove(store, round.id, { record: round, revision, indexes: indexesOf(round), machine: round.request.machine });

/** Deletes a run. False if it has changed since it was loaded. */
export const deleteRun = (store: Store, { run, revision }: LoadedRun): Promise<boolean> =>
  remove(store, run.id, { record: run, revision, machine: run.machine });

/** Deletes a round or run whose record cannot be read. */
export async function deleteUnreadable(store: Store, id: string): Promise<boolean> {
  const dump = await dumpRecord(store, id);
  return remove(store, id, { revision: 0, ...(dump && removalOf(dump)), machine: store.home.machine });
}

/** This id's rows in the archive's index. If its file is damaged, they are found by reading every day's file. */
async function rowsOf({ home: { archive } }: Store, id: string): Promise<Row[]> {
  const dump = await (archive.has(id) ? archive.read(id) : archive.readCopy(id)).catch(() => undefined);
  const record = dump && recordIn(dump);
  if (record) return [rowOf(dump, record)];
  const listed = archive.has(id) ? [...archive.index.listed([])].flat() : [];
  return listed.filter((row) => row.id === id).map((row) => ({ ...row, names: [] }));
}

/** Removes the home's files of the rounds and runs that have been deleted, on this machine or another. */
export async function eraseDeleted(store: Store): Promise<number> {
  const { archive, search, machine, paths } = store.home;
  const eraseSome = async (): Promise<number> => {
    const ids = await store.srandmember(keys.deleted(machine), ERASED_AT_ONCE);
    if (ids.length === 0) return 0;
    const rows: Row[] = [];
    for (const id of ids) rows.push(...(await rowsOf(store, id)));
    await archive.erase(ids, rows);
    const rounds = ids.filter((id) => !isRunId(id));
    if (search.exists && rounds.length > 0)
      await search.call('forget', rounds, await store.scard(keys.deleted(machine)));
    const folderOf = (id: string): string => join(isRunId(id) ? paths.runs : paths.receipts, id);
    await Promise.all(ids.map((id) => rm(folderOf(id), { recursive: true, force: true })));
    await sweepLongReplies(paths, ids);
    return store.srem(keys.deleted(machine), ...ids);
  };
  let total = 0;
  for (let erased = -1; erased !== 0; total += erased) erased = await archive.exclusively(eraseSome);
  return total;
}
