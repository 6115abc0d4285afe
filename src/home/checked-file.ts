import { readFileSync } from 'node:fs';
import type { z } from 'zod';
import { errnoOf, messageOf, SurfError } from '../contract/errors.ts';
import { decodeText } from './text.ts';

export function damaged(file: string, flaw: string): SurfError {
  return new SurfError('file_damaged', `${file} is damaged: ${flaw.replace(/\.$/, '')}.`, { details: { file } });
}

/** A small file that people and other tools also write. Undefined if there is none. */
export function readChecked<Value>(
  file: string,
  schema: z.ZodType<Value>,
  parse: (text: string) => unknown = JSON.parse,
): Value | undefined {
  let content: unknown;
  try {
    content = parse(decodeText(readFileSync(file), 'it'));
  } catch (error) {
    if (errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ENOTDIR') return undefined;
    throw damaged(file, messageOf(error));
  }
  const parsed = schema.safeParse(content);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw damaged(file, [issue?.path.join('.'), issue?.message].filter(Boolean).join(': '));
}
