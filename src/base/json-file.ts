import { readFileSync } from 'node:fs';
import { stripComments } from 'jsonc-parser';
import type { z } from 'zod';
import { causeOf, errnoOf, SurfError } from './errors.ts';
import { readJsonc } from './jsonc.ts';
import { decodeText } from './text.ts';

export function damagedFileError(file: string, flaw: string): SurfError {
  return new SurfError('file_damaged', `${file} is damaged: ${flaw.replace(/\.$/, '')}.`, { details: { file } });
}

export const readText = (file: string): string => decodeText(readFileSync(file), 'it');

function parsePlainJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    // The parser quotes the text around the flaw, which may hold a password.
    const flaw = causeOf(error).replace(/, (\.{3})?".*/s, '');
    throw new Error(`it is not plain JSON, which has no comments or trailing commas (${flaw}).`, { cause: error });
  }
}

/**
 * Reads a settings file, which may have comments or be empty. Its error messages are made to follow the file's name.
 */
export const readJsonObject = (file: string): Record<string, unknown> => parseJsonObject(readText(file));

/** `readJsonObject`, for the file's text. */
export function parseJsonObject(text: string): Record<string, unknown> {
  const refusal = (offset: number, what: string, hint: string): Error => {
    const lines = text.slice(0, offset).split('\n');
    // What the parser quotes may be a password.
    const flaw = what.endsWith(' is not JSON.') ? 'This is not JSON.' : what;
    return new Error(`line ${lines.length}, column ${lines.at(-1)!.length + 1}: ${flaw} ${hint}`);
  };
  const parsed = stripComments(text).trim() ? readJsonc(text, refusal).value : {};
  if (typeof parsed !== 'object' || parsed === null || Array.isArray(parsed))
    throw new Error('expected one JSON object.');
  return parsed as Record<string, unknown>;
}

/** Reads and validates a small file that people and other tools also write. Undefined if there is no such file. */
export function readValidated<Value>(
  file: string,
  schema: z.ZodType<Value>,
  parse: (text: string) => unknown = parsePlainJson,
): Value | undefined {
  let content: unknown;
  try {
    content = parse(readText(file));
  } catch (error) {
    if (errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ENOTDIR') return undefined;
    throw damagedFileError(file, causeOf(error));
  }
  const parsed = schema.safeParse(content);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw damagedFileError(file, [issue?.path.join('.'), issue?.message].filter(Boolean).join(': '));
}
