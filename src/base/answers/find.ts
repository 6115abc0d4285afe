import type { Modes } from '../../../machines/round/modes.ts';
import { findCode } from './code.ts';
import { blockNumbered } from './fences.ts';
import { findJson } from './json.ts';
import { compileSchema } from './schema.ts';
import type { Finding } from './value.ts';

/** Finds the value that `--schema` or `--extract` wants of an answer, or of the block with this number. */
export function findValue(
  answer: string,
  { schema, extract }: Pick<Modes, 'schema' | 'extract'>,
  block?: number,
): Finding {
  const find = (text: string): Finding =>
    extract === 'code' ? findCode(text) : findJson(text, schema === undefined ? undefined : compileSchema(schema));
  if (block === undefined) return find(answer);
  const [from, to] = blockNumbered(answer, block).outer;
  const found = find(answer.slice(from, to));
  if ('flaw' in found) return found;
  const { start, end } = found.excerpt;
  return { ...found, excerpt: { ...found.excerpt, start: from + start, end: from + end } };
}
