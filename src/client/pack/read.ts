import { readFileSync } from 'node:fs';
import { extname } from 'node:path';
import { causeOf, failureOf, SurfError } from '../../base/errors.ts';
import { sha256 } from '../../base/files.ts';
import { MAX_CONTEXT_BYTES, tokensIn } from '../../base/limits.ts';
import { findSecret, isAllowed, type Consent } from '../../base/secrets/check.ts';
import { decodeText, isBinaryFile } from '../../base/text.ts';
import type { ContextEntry, Skipped } from '../../contract/rounds/context.ts';
import type { Refusals } from './refusals.ts';
import type { Selected } from './select.ts';

export interface Source extends Omit<ContextEntry, 'disposition'> {
  /** The text. As strings, a large project would keep the garbage collector busy and need encoding again. */
  utf8: Buffer;
  chars: number;
}

interface Rules {
  consent: Consent;
  maxFileBytes: number;
}

export function sourceOf(path: string, bytes: Buffer, text = decodeText(bytes, path)): Source {
  const isUnchanged = bytes[0]! < 0x80 && !bytes.includes('\r');
  const utf8 = isUnchanged ? bytes : Buffer.from(text);
  const chars = text.length;
  return { path, bytes: bytes.length, sha256: sha256(bytes), tokens: tokensIn(utf8), sensitive: null, utf8, chars };
}

/** A source whose text has been scanned. One with a secret is refused, unless that is allowed. */
export async function scannedSource(name: string, bytes: Buffer, mayBeSecret: boolean): Promise<Source> {
  const text = decodeText(bytes, name);
  const secret = await findSecret(text);
  if (secret && !mayBeSecret) throw new SurfError('sensitive_blocked', `${name} holds ${secret}.`);
  return { ...sourceOf(name, bytes, text), sensitive: secret ? 'secret_content' : null };
}

async function read({ path, real, stats, sensitive }: Selected, { consent, maxFileBytes }: Rules): Promise<Source> {
  const mayBeSecret = isAllowed(real, consent);
  if (sensitive && !mayBeSecret) {
    const why = sensitive === 'gitignored' ? 'is ignored by git, so it may be private' : 'has the name of a secret';
    throw new SurfError('sensitive_blocked', `${path} ${why}.`);
  }
  if (!stats.isFile()) throw new Error('it is not a regular file');
  if (stats.size > maxFileBytes)
    throw new SurfError('context_too_large', `${path} has ${stats.size} bytes; the limit for one is ${maxFileBytes}.`);
  const bytes = readFileSync(real);
  return sensitive ? { ...sourceOf(path, bytes), sensitive } : scannedSource(path, bytes, mayBeSecret);
}

/** Why a file that could not be packed is passed over rather than refused. One that was named never is. */
function reasonToSkip({ real, found, sensitive }: Selected, code: string): Skipped['reason'] | undefined {
  if (found === 'named') return undefined;
  if (code === 'sensitive_blocked') return found === 'hidden' && sensitive === 'secret_name' ? sensitive : undefined;
  if (code !== 'input_not_text' && code !== 'context_too_large') return undefined;
  // A PDF may have no NUL near its start.
  return extname(real).toLowerCase() === '.pdf' || isBinaryFile(real) ? 'binary' : undefined;
}

export async function readSources(files: Selected[], rules: Rules, refusals: Refusals) {
  const sources: Source[] = [];
  const skipped: Skipped[] = [];
  let total = 0;
  for (const file of files) {
    try {
      total += sources[sources.push(await read(file, rules)) - 1]!.bytes;
    } catch (error) {
      const { code, message } = failureOf(error);
      const reason = reasonToSkip(file, code);
      if (reason) skipped.push({ path: file.path, reason });
      else if (code !== 'internal') refusals.add(code, file.path, message);
      else refusals.add('input_unreadable', file.path, `${file.path} cannot be read: ${causeOf(error)}.`);
    }
    if (total > MAX_CONTEXT_BYTES)
      throw new SurfError(
        'context_too_large',
        `With ${file.path} the files pass the limit of ${MAX_CONTEXT_BYTES / 1024 / 1024} MB in all.`,
      );
  }
  return { sources, skipped };
}
