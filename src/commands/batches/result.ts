import { basename, parse } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { failureOf, type Failure } from '../../base/errors.ts';
import type { BatchView, Format } from '../../contract/batches/views.ts';
import type { ParsedInputOf, UpdateOf } from '../../contract/index.ts';
import { openSheet } from '../../engine/batches/fill.ts';
import { filledSheet, writeCopy, writeSheet } from '../../engine/batches/output.ts';
import { outputFormatOf } from '../../engine/batches/plan.ts';
import { rowsOf, viewBatch } from '../../engine/batches/view.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { waitMsOf } from '../../contract/duration.ts';
import { notFinished, wakeups } from '../../engine/waiting.ts';
import { loadBatch, type Batch } from '../../home/batch-files.ts';
import { convertTable, formatNamedBy } from '../../sheets/index.ts';
import { roundsOwingFiles } from '../../store/owed-files.ts';

/** A batch's rounds change many times a second, and its view is made at most this often. */
const VIEW_EVERY_MS = 200;

const mediaTypes: Record<Format, string> = {
  csv: 'text/csv',
  tsv: 'text/tab-separated-values',
  xlsx: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
  jsonl: 'application/jsonl',
};

function fileNameOf({ output, name, format }: Batch): string {
  if (output) return basename(output);
  const { name: stem, ext } = parse(name);
  return `${stem === '-' ? 'batch' : stem}-answers${formatNamedBy(name) === format ? ext : `.${format}`}`;
}

async function waitFor(call: Call<UpdateOf<'batch.result'>>, input: ParsedInputOf<'result'>): Promise<BatchView> {
  let view!: BatchView;
  for await (const { isLast } of wakeups(
    call,
    waitMsOf(input),
    ({ kind }) => kind === 'change' || kind === 'account',
  )) {
    view = await viewBatch(call, await loadBatch(call.paths, input.id));
    if (view.ended_at || isLast || (view.error && !input.patient)) break;
    call.update(view);
    await sleep(VIEW_EVERY_MS);
  }
  return view;
}

/** Writes the sheet as it now is to another file, in the format that the file's name says. */
async function copyTo(call: Call, batch: Batch, file: string): Promise<void> {
  const format = outputFormatOf(file, fileNameOf(batch), batch.format);
  const filled = await filledSheet(call, batch);
  const bytes = format === batch.format ? filled : await convertTable(await openSheet(filled, batch), format);
  await writeCopy(call, batch, file, bytes);
}

async function writeFiles(
  call: Call,
  view: BatchView,
  { output, output_dir, wait }: ParsedInputOf<'result'>,
): Promise<Failure | undefined> {
  const batch = await loadBatch(call.paths, view.id);
  const rounds = (await rowsOf(call, batch)).flatMap(({ standing }) => standing ?? []);
  if (output_dir) await call.run('rounds', { ids: rounds.map(({ id }) => id), summary: true, output_dir });
  // A line of JSON may have an output of its own, which its round's result waits for.
  const owing = new Set(view.ended_at ? await roundsOwingFiles(call.store, call.machine) : []);
  for (const { id } of rounds.filter((round) => round.state === 'answered' && owing.has(round.id))) {
    const { error } = await call.run('result', { id, wait: true });
    if (error) return error;
  }
  if (output && output !== batch.output) return copyTo(call, batch, output).then(() => undefined);
  // The writer sees to an unfinished batch, so a mere look at one need not wait for a write.
  return output || (!batch.isComplete && (view.ended_at || wait)) ? writeSheet(call, batch) : undefined;
}

const result: Handler<'batch.result'> = async (input, call) => {
  const waited = await waitFor(call, input);
  const unwritten = await writeFiles(call, waited, input).catch(failureOf);
  const { warnings } = await viewBatch(call, await loadBatch(call.paths, input.id));
  const view = { ...waited, warnings };
  if (view.ended_at) return { ...view, error: view.error ?? unwritten };
  const { queued, running, needs_human } = view.counts;
  const status = `${queued + running + needs_human} of ${view.total} rounds are not finished`;
  return {
    ...view,
    error: view.error ?? notFinished(view, status, `The batch goes on. Wait with: surf result ${view.id} --wait`),
  };
};

const sheet: Handler<'batch.sheet'> = async ({ id }, call) => {
  const batch = await loadBatch(call.paths, id);
  const { format } = batch;
  const base64 = (await filledSheet(call, batch)).toString('base64');
  return { name: fileNameOf(batch), format, media_type: mediaTypes[format], base64 };
};

export const resultHandlers = { 'batch.result': result, 'batch.sheet': sheet };
