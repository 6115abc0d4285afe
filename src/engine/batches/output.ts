import { existsSync } from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { crashWindow } from '../../base/crash-window.ts';
import { errnoOf, failureOf, SurfError, type Failure } from '../../base/errors.ts';
import { reportingWriteErrors, sha256, writeAtomically } from '../../base/files.ts';
import {
  findBatch,
  forgetWritten,
  loadBatch,
  noteWritten,
  readPart,
  readRows,
  readWritten,
  saveBatch,
  type Batch,
} from '../../home/batch-files.ts';
import { lockFileOf } from '../../home/outputs.ts';
import type { Table } from '../../sheets/table.ts';
import type { Services } from '../services.ts';
import { fillSheet, openSheet, type Filled } from './fill.ts';
import { fileKeyOf, fileLanes, isBeingQueued } from './locks.ts';
import { copyMark, fileMark, isFileMark, matchOfMark } from './rows.ts';
import { isUnfinished, withStandings, type StandingRow } from './standing.ts';

type Home = Pick<Services, 'store' | 'paths'>;

const SETTLE_MS = 500;

/** Why each batch's output was not written at the last attempt. */
export const writeFailures = new Map<string, Failure>();

/** The sheets of the batches that are being written, since a large one takes a second to read. */
const opened = new Map<string, { base: string; table: Table }>();

export function forgetOutput(id: string): void {
  opened.delete(id);
  writeFailures.delete(id);
}

async function fill({ store, paths }: Home, batch: Batch, table: Table): Promise<Filled & { rows: StandingRow[] }> {
  const rows = await withStandings(store, (await readRows(paths, batch)).rows);
  return { rows, ...(await fillSheet(store, batch, table, rows, await readWritten(paths, batch.id))) };
}

const tableOf = async ({ paths }: Home, batch: Batch): Promise<Table> =>
  opened.get(batch.id)?.base === batch.base
    ? opened.get(batch.id)!.table
    : openSheet(await readPart(paths, batch, 'base'), batch);

/** A batch's sheet with the answers so far. */
export const filledSheet = (home: Home, batch: Batch): Promise<Buffer> =>
  fileLanes.run(fileKeyOf(batch), 'read', undefined, async () => {
    const latest = await loadBatch(home.paths, batch.id);
    return (await fill(home, latest, await tableOf(home, latest))).bytes;
  });

const contentOf = (file: string): Promise<Buffer> =>
  readFile(file).catch((error: unknown) => {
    if (errnoOf(error) === 'ENOENT') return Buffer.alloc(0);
    throw error;
  });

/** Whether an answer has been written whose round is now deleted, so that only the output still has it. */
async function hasLostRounds(home: Home, batch: Batch, written: Set<string>): Promise<boolean> {
  if (isBeingQueued(batch.id)) return false;
  const rows = await withStandings(home.store, (await readRows(home.paths, batch)).rows);
  const lost = new Set(rows.flatMap(({ match, standing }) => (standing ? [] : match)));
  return lost.size > 0 && [...written].some((mark) => lost.has(matchOfMark(mark)));
}

/** If the output has anything that writing it anew would lose, it becomes the sheet that is filled from now on. */
async function withOutputAdopted(home: Home, batch: Batch, current: Buffer, written: Set<string>): Promise<Batch> {
  const base = sha256(current);
  if (current.length === 0 || base === batch.base) return batch;
  const isOurs = written.has(fileMark(current));
  if (isOurs && !(await hasLostRounds(home, batch, written))) return batch;
  opened.set(batch.id, { base, table: await openSheet(current, batch) });
  return saveBatch(home.paths, { ...batch, base, isEdited: batch.isEdited || !isOurs }, [current]);
}

/** Reads the output once it has been still for a moment. A program that saves in place leaves it empty or cut meanwhile. */
async function settledContentOf(file: string, isKnown: (content: Buffer) => boolean): Promise<Buffer> {
  const content = await contentOf(file);
  if (isKnown(content) || !existsSync(file)) return content;
  await sleep(SETTLE_MS);
  return content.equals(await contentOf(file)) ? content : settledContentOf(file, isKnown);
}

async function write(home: Home, stored: Batch, output: string): Promise<void> {
  // A save in that program would undo what is written now.
  const lock = lockFileOf(output);
  if (lock)
    throw new Error(`it is open in another program. It is filled in once that has closed it, or ${lock} is gone.`);
  const wasBeingQueued = isBeingQueued(stored.id);
  const written = await readWritten(home.paths, stored.id);
  const current = await settledContentOf(
    output,
    (bytes) => written.has(fileMark(bytes)) || sha256(bytes) === stored.base,
  );
  const batch = await withOutputAdopted(home, stored, current, written);
  const table = await tableOf(home, batch);
  opened.set(batch.id, { base: batch.base, table });
  const { bytes, marks, superseded, rows, ...notes } = await fill(home, batch, table);
  if (!bytes.equals(current)) {
    await noteWritten(home.paths, batch.id, [...marks, fileMark(bytes)]);
    if (!current.equals(await contentOf(output))) return write(home, batch, output);
    crashWindow('before', 'sheet');
    await writeAtomically(output, bytes);
    crashWindow('after', 'sheet');
  }
  const isComplete = !wasBeingQueued && !rows.some(({ standing }) => isUnfinished(standing));
  const updated = { ...batch, ...notes, isComplete };
  if (superseded.length > 0) {
    // An old answer that comes back has been typed by the user. The base may still have it, so that is replaced first.
    await saveBatch(home.paths, { ...updated, base: sha256(bytes) }, [bytes]);
    const latest = fileMark(bytes);
    const oldFiles = [...written].filter((mark) => isFileMark(mark) && mark !== latest);
    await forgetWritten(home.paths, batch.id, [...superseded, ...oldFiles]);
  } else if (!isDeepStrictEqual(updated, batch)) await saveBatch(home.paths, updated);
  if (isComplete) opened.delete(batch.id);
}

/** Brings a batch's output up to date. Returns the failure, if it cannot. */
export async function writeSheet(home: Home, { id, output }: Batch): Promise<Failure | undefined> {
  if (output === null) return undefined;
  await fileLanes.run(output, 'write', undefined, async () => {
    const batch = await findBatch(home.paths, id);
    try {
      if (batch) await write(home, batch, output);
      writeFailures.delete(id);
    } catch (error) {
      const hint = `Nothing is lost. Put that right, or write a copy: surf result ${id} --output FILE`;
      const message = `${output} cannot be written: ${failureOf(error).message}`;
      writeFailures.set(id, failureOf(new SurfError('output_unwritable', message, { details: { id }, hint })));
    }
  });
  return writeFailures.get(id);
}

/** Writes a copy of a batch's sheet. It replaces only the rows' file as it was asked, or an unedited earlier copy. */
export async function writeCopy({ paths }: Home, { id, source }: Batch, file: string, bytes: Buffer): Promise<void> {
  // A device, such as /dev/stdout, has no size, and must not be read.
  const current = (await stat(file).catch(() => undefined))?.size ? await contentOf(file) : undefined;
  if (current && sha256(current) !== source && !(await readWritten(paths, id)).has(copyMark(current)))
    throw new SurfError('output_unwritable', `${file} exists, and is not a copy of this batch's, or has been edited.`, {
      hint: 'Move it away, or give another --output.',
    });
  await noteWritten(paths, id, [copyMark(bytes)]);
  await reportingWriteErrors(file, undefined, () => writeAtomically(file, bytes));
}

/** Notes that a batch has work again, so that a daemon which starts later still writes its output. */
export const markIncomplete = ({ paths }: Home, batch: Batch): Promise<unknown> =>
  fileLanes.run(fileKeyOf(batch), 'mark', undefined, async () => {
    const latest = await findBatch(paths, batch.id);
    return latest?.isComplete && saveBatch(paths, { ...latest, isComplete: false });
  });
