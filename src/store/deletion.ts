import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { Round } from '../../machines/round/record.ts';
import type { Run } from '../../machines/workflow/record.ts';
import { isRunId } from '../contract/ids.ts';
import type { Row } from './archive-index.ts';
import type { Store } from './connection.ts';
import { dumpRecord, pointersTo, recordIn, removalOf, removeRecord, rowOf } from './record-dumps.ts';
import { keys } from './keys.ts';
import { roundsInPanel } from './panels.ts';
import { indexesOf, type Indexes } from './indexes.ts';
import { findRound, type LoadedRound } from './records.ts';
import type { LoadedRun } from './runs.ts';

const ERASED_AT_ONCE = 500;

/** The rounds that would queue this one again if they outlived it: its panel's, or those that it is the sequel of. */
export async function originRoundsOf(store: Store, { request: { panel, modes, parentId } }: Round): Promise<Round[]> {
  if (panel) return roundsInPanel(store, panel.id);
  const parent = parentId && (modes?.continues || modes?.firstId) && (await findRound(store, parentId))?.round;
  return parent ? [parent, ...(await originRoundsOf(store, parent))] : [];
}

interface DeletionTarget {
  record?: Round | Run;
  revision: number;
  indexes?: Indexes;
  /** The machine whose home has its files. */
  machine: string;
}

/** Removes it from Redis. The same write lists it for `eraseDeleted`, so that no crash leaves its files behind. */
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

/** False if the round has moved on since it was loaded. */
export const deleteRound = (store: Store, { round, revision }: LoadedRound): Promise<boolean> =>
  remove(store, round.id, { record: round, revision, indexes: indexesOf(round), machine: round.request.machine });

/** False if the run has moved on since it was loaded. */
export const deleteRun = (store: Store, { run, revision }: LoadedRun): Promise<boolean> =>
  remove(store, run.id, { record: run, revision, machine: run.machine });

/** For a round or run whose record cannot be read. */
export async function deleteUnreadable(store: Store, id: string): Promise<boolean> {
  const entry = await dumpRecord(store, id);
  return remove(store, id, { revision: 0, ...(entry && removalOf(entry)), machine: store.home.machine });
}

/** What the archive's index has of this id. If its file is damaged, only the lists can tell. */
async function rowsOf({ home: { archive } }: Store, id: string): Promise<Row[]> {
  const entry = await (archive.has(id) ? archive.read(id) : archive.readCopy(id)).catch(() => undefined);
  const record = entry && recordIn(entry);
  if (record) return [rowOf(entry, record)];
  const listed = archive.has(id) ? [...archive.index.listed([])].flat() : [];
  return listed.filter((row) => row.id === id).map((row) => ({ ...row, names: [] }));
}

/** Removes the home's files of the rounds and runs that have been deleted, on this machine or another. */
export async function eraseDeleted(store: Store): Promise<number> {
  const { archive, machine, paths } = store.home;
  const eraseSome = async (): Promise<number> => {
    const ids = await store.srandmember(keys.deleted(machine), ERASED_AT_ONCE);
    if (ids.length === 0) return 0;
    const rows: Row[] = [];
    for (const id of ids) rows.push(...(await rowsOf(store, id)));
    await archive.erase(ids, rows);
    const folderOf = (id: string): string => join(isRunId(id) ? paths.runs : paths.receipts, id);
    await Promise.all(ids.map((id) => rm(folderOf(id), { recursive: true, force: true })));
    return store.srem(keys.deleted(machine), ...ids);
  };
  let total = 0;
  for (let erased = -1; erased !== 0; total += erased) erased = await archive.exclusively(eraseSome);
  return total;
}
