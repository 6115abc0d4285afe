import { exitCodes } from '../base/error-codes.ts';
import { misuse, SurfError } from '../base/errors.ts';
import { enqueueBatch, prepareBatch, stashRows } from '../client/batch.ts';
import { contextSummary } from '../client/context-summary.ts';
import { assertOutputs } from '../client/paths.ts';
import { batchLimit } from '../client/read-text.ts';
import { awaitJob, type JobOutcome } from '../client/wait.ts';
import { batchText, progressBar, progressText, rehearsalText } from '../contract/batches/text.ts';
import type { BatchRehearsal, BatchView, QueuedBatch } from '../contract/batches/views.ts';
import { parseDuration } from '../contract/duration.ts';
import type { InputOf } from '../contract/index.ts';
import { summaryText } from '../contract/rounds/text.ts';
import { waitingText } from '../contract/text.ts';
import { exitFor } from './collect.ts';
import type { Invocation } from './invocation.ts';
import { isStream, readBytes } from './streams.ts';
import { isTerminal, printExact, printJson, printResult, reportFailure, say, showStatus } from './terminal.ts';

type Asked = InputOf<'ask'> & { batch: string };
type Outcome = JobOutcome<'batch.result'>;

/** A remote client gets the output when a wait ends, so it waits in parts. */
const REMOTE_WAIT_MS = 10_000;
/** Where there is no terminal for the bar, it is printed as a line this often. */
const LOG_EVERY_MS = 60_000;

function progressReporter(): (view: BatchView) => void {
  const said = new Set<string>();
  let loggedAt = Date.now();
  return (view) => {
    const notes = [
      ...view.warnings.map((text) => `Warning: ${text}`),
      view.error && `Waiting: ${view.error.message}\n${view.error.hint}`,
    ];
    for (const note of notes) if (note && !said.has(note) && said.add(note)) say(note);
    const line = `${progressText(view)}${view.waiting ? ` · ${waitingText(view.waiting)}` : ''}`;
    if (isTerminal(2)) return showStatus(line);
    if (Date.now() - loggedAt < LOG_EVERY_MS) return;
    loggedAt = Date.now();
    say(line);
  };
}

/** Waits until each row has ended or needs a person, or the time is up, and shows the progress on stderr. */
async function awaitBatch(input: InputOf<'result'>, invocation: Invocation): Promise<Outcome> {
  const report = progressReporter();
  const patient = isTerminal(2) && isTerminal(0);
  const until = Date.now() + (input.timeout === undefined ? Infinity : parseDuration(input.timeout));
  const wait = (timeout = input.timeout) =>
    awaitJob('batch.result', { ...input, patient, timeout }, invocation, report);
  while (invocation.client.isRemote && input.wait && until - Date.now() > REMOTE_WAIT_MS) {
    const outcome = await wait(`${REMOTE_WAIT_MS}ms`);
    if (outcome.error?.code !== 'not_finished') return outcome;
  }
  return wait(until === Infinity ? undefined : `${Math.max(0, until - Date.now())}ms`);
}

function report({ error, ...view }: Outcome, text: string, beside: object, { json }: Invocation): number {
  if (!json && text) printExact(text);
  if (error) {
    const exit = reportFailure(error, json, { ...view, ...beside });
    return view.ended_at ? exit : exitFor({}, exit);
  }
  if (json) printJson({ ...view, ...beside });
  return exitCodes.ok;
}

const textOf = (outcome: Outcome): string => (outcome.counts ? batchText(outcome as BatchView) : '');

/** `result`, with a batch's id. */
export async function collectBatch(input: InputOf<'result'>, invocation: Invocation): Promise<number> {
  assertOutputs(input);
  const outcome = await awaitBatch(input, invocation);
  return report(outcome, textOf(outcome), {}, invocation);
}

/** Waits for a batch that has no output. The answers go to `--output-dir`, into the JSON, or to stdout as a sheet. */
async function collectRounds(
  { id, rounds: queued }: QueuedBatch,
  asked: Asked,
  invocation: Invocation,
): Promise<number> {
  const { client, json, signal } = invocation;
  const { output_dir, timeout } = asked;
  const waited = new AbortController();
  const saving = { signal: AbortSignal.any([signal, waited.signal]), persist: true };
  // A file that cannot be written is tried again below, and reported there.
  if (output_dir)
    client.call('rounds.save', { ids: queued.map((round) => round.id), output_dir }, saving).catch(() => {});
  const outcome = await awaitBatch({ id, wait: true, timeout }, invocation).finally(() => waited.abort());
  if (signal.aborted) return report(outcome, '', {}, invocation);

  const rounds = [];
  for (const { line, id: roundId } of queued)
    rounds.push({ line, ...(await client.call('result', { id: roundId }, { signal })) });
  const counts = await client.call(
    'rounds',
    { ids: rounds.map((round) => round.id), summary: true, output_dir },
    { signal },
  );
  const sheet = json || output_dir ? undefined : await client.call('batch.sheet', { id }, { signal });
  const printsSheet = sheet?.format === 'csv' || sheet?.format === 'tsv';
  if (sheet && !printsSheet) say(`For the rows with their answers: surf result ${id} --output ${sheet.name}`);
  const { decodeLoosely } = await import('../base/text.ts');
  const summary = 'total' in counts ? summaryText(counts) : '';
  const text = printsSheet ? decodeLoosely(Buffer.from(sheet.base64, 'base64')).replace(/\n$/, '') : summary;
  return report(outcome, text, { ...counts, rounds }, invocation);
}

/** Reads and checks the rows, and queues them unless this is a dry run. */
async function submit(asked: Asked, invocation: Invocation): Promise<QueuedBatch | BatchRehearsal> {
  const { client, signal } = invocation;
  const bytes = await readBytes(asked.batch, batchLimit(asked.batch));
  const prepared = await prepareBatch(asked, invocation);
  if (prepared.context) say(contextSummary(prepared.context));
  const { rehearseBatch } = await import('../local/rounds/batch.ts');
  const { rehearsal, lineOutputs } = await rehearseBatch(prepared, bytes, client);
  // Only the engine knows which rows have failed, or what a remote client has asked before.
  if (asked.dry_run && !asked.retry_failed && !client.isRemote) return rehearsal;

  const isPiped = isStream(asked.batch);
  const request = {
    ...prepared,
    batch: isPiped ? undefined : asked.batch,
    batch_file: isPiped || !client.isRemote ? await stashRows(asked.batch, invocation, bytes) : undefined,
    line_outputs: lineOutputs,
    line_output_names: lineOutputs,
  };
  return enqueueBatch(request, invocation, {
    onUpdate: ({ queued, total }) => isTerminal(2) && showStatus(`Queueing ${progressBar(queued, total)}`),
  }).catch((error: unknown) => {
    if (!signal.aborted) throw error;
    throw new SurfError('interrupted', 'Some rows may be queued.', {
      hint: 'Run the same command again: it adds only what is missing.',
    });
  });
}

/** `ask --batch`: queue one keyed round a row and, unless detached, wait for them all. */
export async function askBatch(asked: Asked, invocation: Invocation): Promise<number> {
  const { json } = invocation;
  const { output, output_dir, detach, timeout } = asked;
  if (output_dir && detach)
    throw misuse('ask', '--output-dir needs the wait. Write the answers later with: surf result ID --output-dir DIR');
  assertOutputs(asked);
  const batch = await submit({ ...asked, output_dir: undefined }, invocation);
  if ('dry_run' in batch) return printResult(json, batch, rehearsalText(batch));

  const { id, total, queued, rounds } = batch;
  say(`Batch ${id}: ${queued} rounds queued${total > queued ? `; ${total - queued} were there already` : ''}.`);
  if (detach)
    return printResult(json, { ...batch, error: undefined }, output ? id : rounds.map((round) => round.id).join('\n'));
  if (!output) return collectRounds(batch, asked, invocation);
  return collectBatch({ id, wait: true, timeout, output_dir }, invocation);
}
