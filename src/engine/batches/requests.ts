import { setImmediate } from 'node:timers/promises';
import { failureOf, misuse, SurfError } from '../../base/errors.ts';
import { sha256 } from '../../base/files.ts';
import { inMegabytes, MAX_BATCH_CONTEXT_BYTES } from '../../base/limits.ts';
import { flagOf } from '../../base/shell-quote.ts';
import { asksPanel } from '../../contract/ids.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import { parseInput } from '../../contract/parse-input.ts';
import { roundCommands } from '../../contract/rounds/index.ts';
import { siteText } from '../../contract/rounds/text.ts';
import type { Row } from '../../home/batch-files.ts';
import type { Settings } from '../../home/settings.ts';
import { badLine } from '../../sheets/table.ts';
import { withInstructions } from '../rounds/modes.ts';
import { messageOptions, planRound, type AskInput } from '../rounds/plan.ts';
import { counter } from './rows.ts';
import type { SourceRow } from './source.ts';

export type BatchInput = ParsedInputOf<'batch.ask'>;

export interface PlannedRow extends Row {
  label: string;
  /** Without the context. */
  prompt: string;
  /** Its site, model and effort, in words. */
  site: string;
  hasOwnKey: boolean;
  /** The input of the row's `ask`. It is made on demand, since each has a copy of the context. */
  request: () => AskInput;
}

/** A line's `output`: where the engine writes it, and the caller's own path for it, which is part of the line's key. */
export type OutputOfLine = (written: string) => { path: string; name: string };

const ROWS_AT_ONCE = 100;

/** The flags that cannot be the same for many rounds. */
const SINGLE_FLAGS = [
  'key',
  'again',
  'create_tab',
  'follow_up',
  'output_image',
  'output_zip',
  'download_dir',
  'auto_continue',
  'copy',
  'sentinel',
] as const;

/** The fields that concern the batch or the call, and not each round. */
const BATCH_FIELDS = new Set<string>([
  'batch',
  'batch_file',
  'column',
  'sheet',
  'retry_failed',
  'packed_context',
  'line_outputs',
  'line_output_names',
  'existing_output',
  'output',
  'dry_run',
  'allow_file',
  'allow_sensitive',
  'request_id',
  'expires_at',
] satisfies (keyof BatchInput)[]);

export function assertFitsBatch(input: BatchInput): void {
  if (asksPanel(input)) throw misuse('ask', 'With --batch, each row is one round at one site: it cannot be a panel.');
  const stray = SINGLE_FLAGS.find((name) => input[name]);
  if (stray) throw misuse('ask', `With --batch, ${flagOf(stray)} cannot be given: each row is a round of its own.`);
}

function assertContextFits({ packed_context = '', context }: BatchInput, rows: number): void {
  if (rows * Buffer.byteLength(packed_context + JSON.stringify(context ?? '')) <= MAX_BATCH_CONTEXT_BYTES) return;
  const message = `Each of ${rows} rows would store the context, which passes ${inMegabytes(MAX_BATCH_CONTEXT_BYTES)} in all.`;
  throw new SurfError('context_too_large', message, { hint: 'Add --transport upload, or name fewer files.' });
}

interface Planning {
  name: string;
  label: string;
  settings: Settings;
  outputOf: OutputOfLine;
}

/**
 * Checks every row. One without a key gets a key made of its label and what it asks, not of its position, so that rows
 * can be added or sorted, or the flags changed, and a rerun still asks only what is new.
 */
export async function planRows(
  rows: SourceRow[],
  input: BatchInput,
  { name, label, settings, outputOf }: Planning,
): Promise<PlannedRow[]> {
  assertContextFits(input, rows.length);
  const { packed_context: packed = '', context, stable_hash, ...given } = input;
  const flags = Object.fromEntries(Object.entries(given).filter(([field]) => !BATCH_FIELDS.has(field)));
  const count = counter();
  const firstWith = new Map<string, number>();

  function plan({ line, match, fields }: SourceRow): PlannedRow {
    const own = parseInput(roundCommands.ask, { ...flags, label, ...fields });
    const prompt = own.prompt!;
    const output = own.output === undefined ? undefined : outputOf(own.output);
    const stable = stable_hash && sha256(prompt + stable_hash);
    const requestWith = (key?: string): AskInput => {
      const whole = packed ? prompt.trimEnd() + packed : prompt;
      return { ...own, prompt: whole, context, stable_hash: stable, output: output?.path, key };
    };
    const { request } = planRound(requestWith(), settings);
    for (const claim of [own.key && `key "${own.key}"`, output && `output ${output.name}`]) {
      if (claim && firstWith.has(claim)) throw new Error(`line ${firstWith.get(claim)} has the ${claim} too.`);
      if (claim) firstWith.set(claim, line);
    }
    // A fetched page may differ at each run, so it counts by its address.
    const asked = stable ? sha256(withInstructions(stable, own)) : request.promptHash;
    const attachments = request.attachments.filter((file) => !stable || file.name !== context?.attachment);
    const parts = [own.label, request.provider, request.url, output?.name, asked];
    const identity = sha256(JSON.stringify([...parts, ...messageOptions({ ...request, attachments })])).slice(0, 24);
    const key = own.key ?? `batch-${identity}-${count(identity)}`;
    const site = siteText({ provider: request.provider, ...request.choice });
    return { line, match, key, site, label: own.label!, prompt, hasOwnKey: !!own.key, request: () => requestWith(key) };
  }

  const planned: PlannedRow[] = [];
  for (const row of rows) {
    // The daemon has other work meanwhile.
    if (planned.length % ROWS_AT_ONCE === 0) await setImmediate();
    try {
      planned.push(plan(row));
    } catch (error) {
      throw badLine(name, row.line, failureOf(error).message.replace(/^--/, ''));
    }
  }
  return planned;
}
