import { readFile, realpath } from 'node:fs/promises';
import { basename, extname } from 'node:path';
import { misuse, SurfError } from '../../base/errors.ts';
import { sha256 } from '../../base/files.ts';
import { assertNoSecretText, isAllowed } from '../../base/secrets/check.ts';
import { isSecretPath } from '../../base/secrets/names.ts';
import { rowCount } from '../../contract/batches/text.ts';
import type { BatchRehearsal, Format } from '../../contract/batches/views.ts';
import { batchIdOf } from '../../contract/ids.ts';
import { oneLine } from '../../contract/text.ts';
import { findBatch, listBatches, readRows, readWritten, type Batch, type BatchRows } from '../../home/batch-files.ts';
import { convertTable, formatNamedBy } from '../../sheets/index.ts';
import { folded } from '../../sheets/table.ts';
import type { Services } from '../services.ts';
import { fieldsOfSchema } from './answers.ts';
import { chooseColumns, findFilled, type Earlier } from './columns.ts';
import { openSheet } from './fill.ts';
import { assertFitsBatch, planRows, type BatchInput, type OutputOfLine, type PlannedRow } from './requests.ts';
import { fileMark } from './rows.ts';
import { LINE_FIELDS, readSource, type Source } from './source.ts';

const TITLE_CHARS = 120;

export interface BatchPlan {
  batch: Batch;
  /** The files that `batch` names. */
  parts: Buffer[];
  rows: PlannedRow[];
  /** The marks of answers that are out of date, and may be replaced. */
  inherited: string[];
  /** The run before this one: of the same batch or, with no output, of the same label. */
  before: BatchRows | undefined;
  formerKeys: string[];
  warnings: string[];
}

type Place = Pick<Services, 'paths' | 'settings'>;

const idOf = (...parts: unknown[]): string => batchIdOf(sha256(JSON.stringify(parts)).slice(0, 12));

/**
 * A batch with an output is known by that and its column, so that a rerun with any other change goes on with it. Each
 * further sheet of a workbook is a batch of its own.
 */
export async function idOfOutput({ paths }: Place, { output, column, sheet }: BatchInput): Promise<string | undefined> {
  if (!output) return undefined;
  const first = idOf(output, column);
  if (sheet === undefined) return first;
  const further = idOf(output, column, folded(sheet));
  const firstSheet = (await findBatch(paths, first))?.sheet ?? sheet;
  return folded(firstSheet) !== folded(sheet) || (await findBatch(paths, further)) ? further : first;
}

export function outputFormatOf(output: string, name: string, format: Source['format']): Format {
  const [own, theirs] = [extname(output).toLowerCase(), extname(name).toLowerCase()];
  const chosen = own === theirs && format !== 'lines' ? format : formatNamedBy(output);
  // Excel refuses a workbook whose ending does not say whether it has macros.
  if (chosen && (chosen !== 'xlsx' || (own === '.xlsm') === (theirs === '.xlsm'))) return chosen;
  throw misuse('ask', `A batch's --output must end in ${theirs === '.xlsm' ? theirs : '.xlsx'}, .csv, .tsv or .jsonl.`);
}

async function assertHoldsNoSecret({ rows }: Source, path: string, input: BatchInput): Promise<void> {
  if (isSecretPath(path) && !isAllowed(path, input))
    throw new SurfError('sensitive_blocked', `${path} has the name of a secret.`);
  // Each row is put on its own line's number, which the message gives.
  const lines: string[] = [];
  for (const { line, cells } of rows) lines[line - 1] = [...cells.values()].join(' ').replaceAll('\n', ' ');
  await assertNoSecretText(Array.from(lines).join('\n'), path, path, input);
}

/** The output, if the user has edited it and the rerun goes on in it. Refuses to replace what we have not written. */
async function editedOutput(output: string, source: Buffer, earlier?: Earlier): Promise<Buffer | undefined> {
  const current = await readFile(output).catch(() => Buffer.alloc(0));
  if (current.length === 0 || current.equals(source)) return undefined;
  if (earlier?.written.has(fileMark(current)) && !earlier.batch.isEdited) return undefined;
  if (earlier?.batch.source === sha256(source)) return current;
  const why = earlier ? 'has been edited, and the rows have changed too' : 'exists, and is not from this batch';
  throw new SurfError('output_unwritable', `${output} ${why}. Nothing was queued.`, {
    hint: 'Move it away, and run the same command again: no row is asked twice. Or give it as both --batch and --output.',
  });
}

async function isSameFile(one: string, other: string): Promise<boolean> {
  const [first, second] = await Promise.all([one, other].map((path) => realpath(path).catch(() => path)));
  return first === second;
}

async function earlierRunOf({ paths }: Place, id: string | undefined): Promise<Earlier | undefined> {
  const batch = id === undefined ? undefined : await findBatch(paths, id);
  return batch && { batch, ...(await readRows(paths, batch)), written: await readWritten(paths, batch.id) };
}

/** Checks a batch and works out its rows. It changes nothing and reads no round, so a dry run needs no engine. */
export async function planBatch(
  input: BatchInput,
  bytes: Buffer,
  place: Place,
  outputOf: OutputOfLine,
): Promise<BatchPlan> {
  assertFitsBatch(input);
  const { prompt, output, column } = input;
  const path = input.batch ?? '-';
  const name = input.batch_file?.name ?? basename(path);
  const outputId = await idOfOutput(place, input);
  const earlier = await earlierRunOf(place, outputId);
  const isInPlace = !!output && (await isSameFile(path, output));
  const sameSheet = isInPlace && earlier?.batch.format === 'xlsx' ? earlier.batch.sheet : undefined;
  const source = await readSource(bytes, path === '-' ? 'stdin' : path, prompt, input.sheet ?? sameSheet);
  const { grid, inputs } = source;
  if (!source.hasRequests) await assertHoldsNoSecret(source, path, input);
  const ownFormat = source.format === 'lines' ? 'csv' : source.format;
  const format = output ? outputFormatOf(output, name, source.format) : ownFormat;
  const edited = output && !isInPlace ? await editedOutput(output, bytes, earlier) : undefined;

  // To go on in an output is no new batch, although the file has another name.
  const label = input.label ?? (isInPlace && earlier ? earlier.batch.label : name);
  const planned = await planRows(source.rows, input, { name: path, label, settings: place.settings, outputOf });
  const fields = fieldsOfSchema(input);
  const reserved = source.hasRequests ? LINE_FIELDS : inputs;
  const { columns, warnings } = chooseColumns(grid, { column, fields, inputs: reserved }, earlier);
  const sheet = edited ? await openSheet(edited, { ...earlier!.batch, inputs }) : grid;
  const { filled, inherited } = findFilled(sheet, inputs, columns, earlier);
  const rows = planned.filter(({ match }) => !filled.has(match));
  const leftOut = planned.length - rows.length;
  if (leftOut > 0) warnings.push(`Left out, as you have filled them in: ${rowCount(leftOut)}.`);

  const keys = new Set(rows.map(({ key }) => key));
  const id = outputId ?? idOf(sha256(bytes), column, [...keys]);
  const known = earlier ? [...earlier.formerKeys, ...earlier.rows.map(({ key }) => key)] : [];
  const formerKeys = [...new Set(known)].filter((key) => !keys.has(key));
  const listed = { rows: rows.map(({ line, key, match }) => ({ line, key, match })), filled: [...filled], formerKeys };
  const rowsPart = Buffer.from(JSON.stringify(listed satisfies BatchRows));
  const base = edited ?? (format === source.format ? bytes : await convertTable(grid, format));
  const previous = await findBatch(place.paths, id);
  const isRepeat = input.request_id !== undefined && previous?.requestId === input.request_id;
  const batch: Batch = {
    version: 1,
    id,
    label,
    labels: [...new Set(rows.map((row) => row.label))],
    title: oneLine(prompt ?? planned[0]!.prompt)
      .slice(0, TITLE_CHARS)
      .toWellFormed(),
    name,
    source: sha256(bytes),
    base: sha256(base),
    rows: sha256(rowsPart),
    format,
    sheet: format === 'xlsx' ? grid.sheet : undefined,
    inputs,
    columns,
    hasSchema: input.schema !== undefined,
    output: output ?? null,
    isEdited: !!edited || isInPlace,
    isComplete: false,
    cutAnswers: 0,
    unplacedLines: [],
    createdAt: previous?.createdAt ?? Date.now(),
    askedAt: isRepeat ? previous.askedAt : Date.now(),
    requestId: input.request_id,
  };
  const namesake = previous ?? (await listBatches(place.paths)).find((other) => other.label === label);
  const before = earlier ?? (namesake && (await readRows(place.paths, namesake)));
  const parts = [rowsPart, base];
  return { batch, parts, rows, inherited, before, formerKeys, warnings: [...source.warnings, ...warnings] };
}

/** Says how many of the rows that are to be asked differ from the run before, and why. */
export function changesIn({ before, rows }: BatchPlan, toAsk: PlannedRow[]): string[] {
  const [keys, matches] = [
    new Set(before?.rows.map(({ key }) => key)),
    new Set(before?.rows.map(({ match }) => match)),
  ];
  const fresh = before ? toAsk.filter(({ key }) => !keys.has(key)) : [];
  const anew = fresh.filter(({ match }) => matches.has(match)).length;
  const asking = (count: number): string => `${count} of ${rowCount(rows.length)} will be asked`;
  return [
    ...(anew > 0 ? [`${asking(anew)} anew: the prompt, site, model, label or files differ from the last run's.`] : []),
    ...(fresh.length > anew ? [`${asking(fresh.length - anew)} for being new or changed since the last run.`] : []),
  ];
}

export const rehearsalOf = (plan: BatchPlan, toAsk: PlannedRow[]): BatchRehearsal => ({
  dry_run: true,
  total: plan.rows.length,
  to_ask: toAsk.length,
  sites: [...new Set(plan.rows.map(({ site }) => site))],
  columns: plan.batch.columns.map(({ name }) => name),
  warnings: [...plan.warnings, ...changesIn(plan, toAsk)],
  rounds: plan.rows.map(({ line, key, label, prompt }) => ({ line, key, label, prompt })),
});
