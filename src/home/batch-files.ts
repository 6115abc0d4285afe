import { existsSync } from 'node:fs';
import { appendFile, mkdir, readdir, readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { hashSchema } from '../../machines/round/stored-files.ts';
import { SurfError } from '../base/errors.ts';
import { sha256, writeAtomically } from '../base/files.ts';
import { parseJson } from '../base/json-lines.ts';
import { formatSchema } from '../contract/batches/views.ts';
import type { Paths } from './paths.ts';

/*
 * A batch is a folder in the home: its record, its rows, the sheet that it fills and a list of what it has written. How
 * each row stands is not here: a row has a key, and the round with that key is the truth.
 */

const ID = /^b_[\da-f]+$/;
const RECORD = 'batch.json';
const WRITTEN = 'written';

export const batchSchema = z.object({
  version: z.literal(1),
  id: z.string().regex(ID),
  label: z.string(),
  /** The labels of its rounds, which a line of JSON may set. */
  labels: z.array(z.string()),
  title: z.string(),
  /** The name of the rows' file, and the hash that it had. */
  name: z.string(),
  source: hashSchema,
  /** The hashes of two files in the folder: the sheet that is filled, and the `BatchRows`. */
  base: hashSchema,
  rows: hashSchema,
  format: formatSchema,
  sheet: z.string().optional(),
  /** The columns by which a row is known again. */
  inputs: z.array(z.string()),
  /** The columns that take an answer or, with a `field`, that member of it. */
  columns: z.array(z.object({ name: z.string(), field: z.string().optional() })),
  hasSchema: z.boolean(),
  output: z.string().nullable(),
  /** Somebody has changed the output, which has then become the `base`. */
  isEdited: z.boolean(),
  /** Every row has ended, and the output has been written since. */
  isComplete: z.boolean(),
  /** How many answers the output's cells are too small for. */
  cutAnswers: z.int(),
  /** The input's lines of the rows that had left the output before their answers came. */
  unplacedLines: z.array(z.int()).default([]),
  askedBy: z.string().optional(),
  createdAt: z.number(),
  /** When the command was last run, and that run's request id. */
  askedAt: z.number(),
  requestId: z.string().optional(),
});
export type Batch = z.infer<typeof batchSchema>;

export interface Row {
  line: number;
  key: string;
  /** A hash of the row's inputs, by which it is found in a sheet that has been sorted. */
  match: string;
}

export interface BatchRows {
  rows: Row[];
  /** The matches of the rows that the user has filled in. */
  filled: string[];
  /** The keys of the rows that earlier runs had, and the latest has not. */
  formerKeys: string[];
}

type Home = Pick<Paths, 'batches'>;

/** Each home's records. Only the daemon changes them, so they are read once. */
const known = new Map<string, Promise<Map<string, Batch>>>();

async function readRecords({ batches }: Home): Promise<Map<string, Batch>> {
  const records = new Map<string, Batch>();
  for (const id of (await readdir(batches).catch(() => [])).filter((name) => ID.test(name))) {
    const record = batchSchema.safeParse(parseJson(await readFile(join(batches, id, RECORD), 'utf8').catch(() => '')));
    if (record.success) records.set(id, record.data);
  }
  return records;
}

function recordsOf(home: Home): Promise<Map<string, Batch>> {
  if (!known.has(home.batches)) known.set(home.batches, readRecords(home));
  return known.get(home.batches)!;
}

/** The batch that was run last comes first. */
export const listBatches = async (home: Home): Promise<Batch[]> =>
  [...(await recordsOf(home)).values()].toSorted((one, other) => other.askedAt - one.askedAt);

export const findBatch = async (home: Home, id: string): Promise<Batch | undefined> => (await recordsOf(home)).get(id);

export async function loadBatch(home: Home, id: string): Promise<Batch> {
  const batch = await findBatch(home, id);
  if (!batch) throw new SurfError('unknown_batch', `There is no batch ${id}.`);
  return batch;
}

/** Reads one of a batch's files. A rerun may have replaced it since the record was read, and its successor is given. */
export async function readPart(home: Home, batch: Batch, part: 'base' | 'rows'): Promise<Buffer> {
  const file = join(home.batches, batch.id, batch[part]);
  return readFile(file).catch(async (cause: unknown) => {
    const latest = await loadBatch(home, batch.id);
    if (latest[part] !== batch[part]) return readPart(home, latest, part);
    const hint = `Remove ${join(home.batches, batch.id)}, and run the batch's command again. No row is asked twice.`;
    throw new SurfError('file_damaged', `${file} cannot be read.`, { cause, hint });
  });
}

/** The rows that were read last, since a batch that is watched is read at each change. Its callers change nothing. */
let lastRead: { file: string; rows: BatchRows } | undefined;

export async function readRows(home: Home, batch: Batch): Promise<BatchRows> {
  const file = join(home.batches, batch.id, batch.rows);
  if (lastRead?.file === file) return lastRead.rows;
  const rows = JSON.parse((await readPart(home, batch, 'rows')).toString()) as BatchRows;
  // If the file has gone, these are its successor's rows.
  if (existsSync(file)) lastRead = { file, rows };
  return rows;
}

/** Stores a record after the new files that it names, so that a crash leaves the old batch or the new. */
export async function saveBatch(home: Home, batch: Batch, parts: Buffer[] = []): Promise<Batch> {
  const folder = join(home.batches, batch.id);
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const part of parts) await writeAtomically(join(folder, sha256(part)), part, 0o600);
  await writeAtomically(join(folder, RECORD), JSON.stringify(batch), 0o600);
  (await recordsOf(home)).set(batch.id, batch);
  const kept = [RECORD, WRITTEN, batch.base, batch.rows];
  for (const name of await readdir(folder)) if (!kept.includes(name)) await rm(join(folder, name), { force: true });
  return batch;
}

export async function removeBatch(home: Home, id: string): Promise<void> {
  (await recordsOf(home)).delete(id);
  await rm(join(home.batches, id), { recursive: true, force: true });
}

/** The marks of the files and cells that a batch has written, which tell them from the user's own. */
export async function readWritten(home: Home, id: string): Promise<Set<string>> {
  const text = await readFile(join(home.batches, id, WRITTEN), 'utf8').catch(() => '');
  return new Set(text.split('\n').filter(Boolean));
}

/** Each addition starts a line, in case a crash has cut the last one short. */
export async function noteWritten(home: Home, id: string, marks: string[]): Promise<void> {
  if (marks.length === 0) return;
  await appendFile(join(home.batches, id, WRITTEN), `\n${marks.join('\n')}`, { mode: 0o600, flush: true });
}

export async function forgetWritten(home: Home, id: string, marks: string[]): Promise<void> {
  const kept = await readWritten(home, id);
  for (const mark of marks) kept.delete(mark);
  await writeAtomically(join(home.batches, id, WRITTEN), [...kept].join('\n'), 0o600);
}
