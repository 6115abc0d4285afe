import { createReadStream } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { z } from 'zod';
import { SurfError } from '../../base/errors.ts';
import { parseJson } from '../../base/json-lines.ts';
import { readJsonc } from '../../base/jsonc.ts';
import { inMegabytes } from '../../base/limits.ts';
import { flagOf } from '../../base/shell-quote.ts';
import { decode, readAll } from '../../client/read-text.ts';

const MAX_BYTES = 32 * 2 ** 20;
const FENCED = /^\s*```\w*\n([^]*)\n```\s*$/;
const ADDRESS = /^https?:\/\/\S+$/i;

/** The list that a text is if each line is a JSON value, as from `jq -c`, or an address. */
function linesOf(text: string): unknown[] | undefined {
  const lines = text.split('\n').map((line) => line.trim());
  const values = lines.filter(Boolean).map((line) => (ADDRESS.test(line) ? line : parseJson(line)));
  return values.includes(undefined) ? undefined : values;
}

function parse(whole: string, name: string): unknown {
  const text = FENCED.exec(whole)?.[1] ?? whole;
  if (!text.trim())
    throw new SurfError('input_unreadable', `${name} is empty.`, { hint: 'Check the command that made it.' });
  const refusal = (offset: number, what: string, hint: string): SurfError =>
    new SurfError('input_unreadable', `${name}, line ${text.slice(0, offset).split('\n').length}: ${what}`, { hint });
  // What `jq '.results[]'` prints, and `cat` makes of several replies: values one after another.
  const several = (): unknown => parseJson(`[${text.replaceAll(/(?<=[}\]])\s*\n(?=[{[])/g, ',')}]`);
  const value = parseJson(text);
  return typeof value === 'object' ? value : (linesOf(text) ?? several() ?? readJsonc(text, refusal).value);
}

/** The value of a field that is a JSON file or the value itself, and its name for errors. */
export async function readJsonInput(field: string, given: unknown): Promise<{ value: unknown; name: string }> {
  if (typeof given !== 'string') return { value: given, name: flagOf(field) };
  // The command line saves a stream in such a folder, whose name would tell the user nothing.
  const name = basename(dirname(given)).startsWith('surf-input-') ? 'The piped input' : given;
  const tooLarge = (): SurfError =>
    new SurfError('file_too_large', `${name} is larger than ${inMegabytes(MAX_BYTES)}.`);
  const bytes = await readAll(createReadStream(given), name, { maxBytes: MAX_BYTES, tooLarge });
  return { value: parse(await decode(bytes, name), name), name };
}

/** Reads what an earlier `research` command gave. */
export async function readOutputOf<Value>(
  command: string,
  schema: z.ZodType<Value>,
  field: string,
  given: unknown,
): Promise<Value> {
  const { value, name } = await readJsonInput(field, given);
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  const [{ path, message }] = parsed.error.issues as [z.core.$ZodIssue];
  throw new SurfError(
    'input_unreadable',
    `${name} is not what \`${command}\` gives (${[path.join('.'), message].filter(Boolean).join(': ')}).`,
    {
      hint: `Make it with: surf ${command} … --json`,
    },
  );
}
