import { basename } from 'node:path';
import { planRound, messageOptions, type AskInput } from '../../engine/rounds/plan.ts';
import { parseInput } from '../../contract/parse-input.ts';
import { failureOf, SurfError } from '../../base/errors.ts';
import { commands } from '../../contract/index.ts';
import { MAX_BATCH_LINES } from '../../base/limits.ts';
import { sha256 } from '../../base/files.ts';
import { readJsonc } from '../../base/jsonc.ts';
import type { Settings } from '../../home/settings.ts';

const LINE_FIELDS = ['prompt', 'key', 'label', 'provider', 'profile', 'model', 'effort', 'url', 'output', 'deadline'];

export interface BatchLine {
  line: number;
  asked: AskInput & { key: string };
  /** For a line that names its own key: what the round with that key must have asked. */
  fingerprint?: string;
}

export const badLine = (file: string, line: number, why: string): SurfError =>
  new SurfError('bad_batch', `${file}, line ${line}: ${why}`, { details: { file, line } });

function fieldsOf(text: string): Record<string, unknown> {
  if (text.startsWith('[')) throw new Error("expected one round a line, not a list. Convert it with: jq -c '.[]'");
  const refusal = (_: number, what: string): Error =>
    new Error(`expected one JSON object, whole on its line, or one JSON string. ${what}`);
  const { value } = readJsonc(text, refusal);
  if (typeof value === 'string') return { prompt: value };
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    throw new Error('expected one JSON object, such as {"prompt": "…"}, or one JSON string.');
  const unknown = Object.keys(value).find((name) => !LINE_FIELDS.includes(name));
  if (unknown !== undefined) throw new Error(`"${unknown}" is not one of: ${LINE_FIELDS.join(', ')}.`);
  return Object.fromEntries(Object.entries(value).filter(([, field]) => field !== null));
}

interface BatchOptions {
  file: string;
  /** The command's flags, which a line's own fields override. */
  flags: Partial<AskInput>;
  settings: Settings;
  /** Makes a line's `output` absolute, or throws if it cannot be written. */
  resolveOutput: (path: string) => string;
}

/**
 * Checks every line. One without a key gets a key made of its label and what it asks, not of its position, so that
 * lines can be added anywhere, or the flags changed, and a rerun still asks only what is new.
 */
export function readBatch(text: string, { file, flags, settings, resolveOutput }: BatchOptions): BatchLine[] {
  const repeats = new Map<string, number>();
  const firstWith = new Map<string, number>();

  function read(source: string, line: number): BatchLine {
    const asked = parseInput(commands.ask, { ...flags, label: flags.label ?? basename(file), ...fieldsOf(source) });
    if (asked.output) asked.output = resolveOutput(asked.output);
    const { request } = planRound(asked, settings);
    const { promptHash, provider, url, fingerprint } = request;
    for (const claim of [asked.key && `key "${asked.key}"`, asked.output && `output ${asked.output}`]) {
      if (claim && firstWith.has(claim)) throw new Error(`line ${firstWith.get(claim)} has the ${claim} too.`);
      if (claim) firstWith.set(claim, line);
    }
    if (asked.key) return { line, asked: { ...asked, key: asked.key }, fingerprint };
    const identity = sha256(
      JSON.stringify([asked.label, provider, url, asked.output, promptHash, ...messageOptions(request)]),
    ).slice(0, 24);
    repeats.set(identity, (repeats.get(identity) ?? 0) + 1);
    return { line, asked: { ...asked, key: `batch-${identity}-${repeats.get(identity)}` } };
  }

  const sources = text
    .split('\n')
    .map((source, index) => [source.trim(), index + 1] as const)
    .filter(([source]) => source && !/^(#|\/\/)/.test(source));
  if (sources.length === 0)
    throw new SurfError('bad_batch', `${file} has no lines.`, {
      hint: 'Give one JSON object a line, such as {"prompt": "…"}.',
    });
  if (sources.length > MAX_BATCH_LINES)
    throw badLine(file, sources[MAX_BATCH_LINES]![1], `a batch has at most ${MAX_BATCH_LINES} rounds.`);
  return sources.map(([source, line]) => {
    try {
      return read(source, line);
    } catch (error) {
      throw badLine(file, line, failureOf(error).message.replace(/^--/, ''));
    }
  });
}
