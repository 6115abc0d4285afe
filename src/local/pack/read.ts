import { readFileSync, statSync } from 'node:fs';
import type { ContextEntry } from '../../contract/context.ts';
import { causeOf, failureOf, SurfError } from '../../contract/errors.ts';
import { MAX_CONTEXT_BYTES } from '../../contract/limits.ts';
import { sha256 } from '../../home/files.ts';
import { decodeText } from '../../home/text.ts';
import type { Refusals } from './refusals.ts';
import type { Selected } from './select.ts';

export interface Source extends Omit<ContextEntry, 'disposition'> {
  /** Its text. As strings, a large project would keep the collector busy and need encoding again. */
  utf8: Buffer;
  chars: number;
}

interface Rules {
  allowsSensitive: boolean;
  maxFileBytes: number;
  skipsBinaries: boolean;
}

/** The usual rule of thumb, by bytes so that it also roughly holds for other scripts. */
export const tokensIn = (utf8: Buffer): number => Math.ceil(utf8.length / 4);

export function sourceOf(path: string, bytes: Buffer, sensitive: Source['sensitive'] = null): Source {
  const text = decodeText(bytes, path);
  const isUnchanged = bytes[0]! < 0x80 && !bytes.includes('\r');
  const utf8 = isUnchanged ? bytes : Buffer.from(text);
  const chars = text.length;
  return { path, bytes: bytes.length, sha256: sha256(bytes), tokens: tokensIn(utf8), sensitive, utf8, chars };
}

function read({ path, real, sensitive }: Selected, { allowsSensitive, maxFileBytes }: Rules): Source {
  if (sensitive && !allowsSensitive) {
    const why = sensitive === 'gitignored' ? 'is ignored by git, so it may be private' : 'has the name of a secret';
    throw new SurfError('sensitive_blocked', `${path} ${why}.`);
  }
  const stats = statSync(real);
  if (!stats.isFile()) throw new Error('it is not a regular file');
  if (stats.size > maxFileBytes)
    throw new SurfError('context_too_large', `${path} has ${stats.size} bytes; the limit for one is ${maxFileBytes}.`);
  return sourceOf(path, readFileSync(real), sensitive);
}

export function readSources(files: Selected[], rules: Rules, refusals: Refusals): Source[] {
  const sources: Source[] = [];
  let total = 0;
  for (const file of files) {
    try {
      total += sources[sources.push(read(file, rules)) - 1]!.bytes;
    } catch (error) {
      const { code, message } = failureOf(error);
      if (code === 'internal')
        refusals.add('input_unreadable', file.path, `${file.path} cannot be read: ${causeOf(error)}.`);
      else if (code !== 'input_not_text' || !rules.skipsBinaries) refusals.add(code, file.path, message);
    }
    if (total > MAX_CONTEXT_BYTES)
      throw new SurfError(
        'context_too_large',
        `With ${file.path} the files pass the limit of ${MAX_CONTEXT_BYTES / 1024 / 1024} MB in all.`,
      );
  }
  return sources;
}
