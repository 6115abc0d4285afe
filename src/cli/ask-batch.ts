import { resolve } from 'node:path';
import { isOnHost } from '../base/client-paths.ts';
import { errors, exitCodes, failure, misuse, SurfError, type Failure } from '../base/errors.ts';
import { MAX_BATCH_BYTES } from '../base/limits.ts';
import { flagOf } from '../base/shell-quote.ts';
import { attachFiles } from '../client/attachments.ts';
import { assertWritable } from '../client/paths.ts';
import { readPiped, scanAttachments } from '../client/prepare.ts';
import { isTimerLength, parseDuration } from '../contract/duration.ts';
import { asksPanel } from '../contract/ids.ts';
import type { InputOf } from '../contract/index.ts';
import { contextFlagsIn } from '../contract/rounds/prompt.ts';
import { summaryText } from '../contract/rounds/text.ts';
import type { RoundView } from '../contract/rounds/views.ts';
import type { Invocation } from './invocation.ts';
import { readText } from './piped-input.ts';
import { reportFailure, isTerminal, print, printJson, printResult, say, showStatus } from './terminal.ts';

type BatchInput = InputOf<'ask'> & { batch: string };

const AGAIN = 'Run the same command again: it adds nothing twice, and goes on waiting.';

function readBatchFile(file: string): Promise<string> {
  const tooLarge = (): SurfError =>
    new SurfError('bad_batch', `${file} is larger than the limit of ${MAX_BATCH_BYTES / 1024 / 1024} MB.`, {
      hint: 'Split it into several batches.',
    });
  return readText(file, { maxBytes: MAX_BATCH_BYTES, tooLarge });
}

function assertFitsBatch(asked: BatchInput): void {
  const stray = (
    [
      'prompt',
      'input',
      'output',
      'key',
      'again',
      'create_tab',
      'follow_up',
      'output_image',
      'output_zip',
      'download_dir',
      'auto_continue',
      ...contextFlagsIn({ ...asked, allow_sensitive: false, allow_file: undefined }),
    ] as const
  ).find((name) => asked[name]);
  if (asksPanel(asked)) throw misuse('ask', 'With --batch, each line is one round at one site: it cannot be a panel.');
  if (stray)
    throw misuse(
      'ask',
      `With --batch, ${stray === 'prompt' ? 'a prompt' : flagOf(stray)} cannot be given: each line is a round of its own.`,
    );
  if (asked.output_dir && asked.detach)
    throw misuse(
      'ask',
      '--output-dir needs the wait. Write the answers later with: surf rounds --label LABEL --output-dir DIR',
    );
  if (asked.output_dir) assertWritable(asked.output_dir, 'folder');
}

function resolveOutput(path: string): string {
  if (isOnHost(path)) return path;
  assertWritable(resolve(path), 'file');
  return resolve(path);
}

/** Waits until each round has ended or needs a person, or the time is up, and returns them all. */
async function awaitAll(
  ids: string[],
  timeout: BatchInput['timeout'],
  { client, signal }: Invocation,
): Promise<RoundView[]> {
  const until = Date.now() + (timeout === undefined ? Infinity : parseDuration(timeout));
  const patient = isTerminal(2) && isTerminal(0);
  const rounds: RoundView[] = [];
  for (const id of ids) {
    if (isTerminal(2)) showStatus(`${rounds.length} of ${ids.length} done`);
    const left = Math.max(0, until - Date.now());
    const input = { id, wait: true, patient, timeout: isTimerLength(left) ? `${left}ms` : undefined };
    rounds.push(await client.call('result', input, { signal, persist: true }));
  }
  return rounds;
}

/** The batch's most urgent failure: a round that needs a person, then unfinished rounds, then failed ones. */
function batchFailureOf(rounds: RoundView[]): Failure | undefined {
  const open = rounds.filter(({ ended_at }) => !ended_at);
  const parked = open.find(({ error }) => error && errors[error.code].exit === 'needsPerson');
  if (parked) return parked.error;
  if (open.length > 0)
    return failure('not_finished', `${open.length} of ${rounds.length} rounds are not finished.`, { hint: AGAIN });
  const failed = rounds.filter(({ error }) => error).length;
  return failed > 0 ? failure('batch_failed', `${failed} of ${rounds.length} rounds gave no answer.`) : undefined;
}

/** `ask --batch`: queue one keyed round a line and, unless detached, wait for them all. */
export async function askBatch(asked: BatchInput, invocation: Invocation): Promise<number> {
  const { client, json, signal } = invocation;
  const { batch: file, output_dir, detach, dry_run, allow_sensitive: _, allow_file: __, ...flags } = asked;
  await scanAttachments(asked, invocation);
  assertFitsBatch(asked);
  const { readBatch } = await import('../local/rounds/batch-file.ts');
  const { queueBatch } = await import('../local/rounds/batch.ts');
  (await import('../local/site-names.ts')).loadSiteNames(client.paths);
  const text = await readBatchFile(file);
  if ((await readPiped(asked, invocation)).piped.length > 0)
    throw misuse('ask', 'With --batch, stdin cannot be context. Attach it with --file -, or add --no-stdin.');
  const lines = readBatch(text, {
    file,
    flags: (await attachFiles({ ...flags, dry_run }, invocation)) as never,
    settings: client.configuration.settings,
    resolveOutput,
  });
  if (dry_run) {
    const rounds = lines.map(({ line, asked: { key, label, prompt } }) => ({ line, key, label, prompt }));
    return printResult(json, { dry_run, rounds }, `${lines.length} lines are in order. Nothing was queued.`);
  }

  const queued = await queueBatch(lines, file, client, signal);
  const ids = queued.map(({ id }) => id);
  const earlier = queued.filter(({ attached }) => attached).length;
  say(`${queued.length - earlier} rounds queued${earlier > 0 ? `; ${earlier} were there already` : ''}.`);
  if (detach) return printResult(json, { rounds: queued }, ids.join('\n'));

  const waited = new AbortController();
  const saving = { signal: AbortSignal.any([signal, waited.signal]), persist: true };
  // A file that cannot be written is tried again below, and reported there.
  if (output_dir) client.call('rounds.save', { ids, output_dir }, saving).catch(() => {});
  const rounds = await awaitAll(ids, asked.timeout, invocation).finally(() => waited.abort());
  const counts = await client.call('rounds', { ids, summary: true, output_dir }, { signal });
  const output = { ...counts, rounds: rounds.map((round, index) => ({ line: queued[index]!.line, ...round })) };
  const batchFailure = batchFailureOf(rounds);
  if (!json && 'total' in counts) print(summaryText(counts));
  if (batchFailure) return reportFailure(batchFailure, json, output);
  if (json) printJson(output);
  return exitCodes.ok;
}
