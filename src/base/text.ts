import { isUtf8 } from 'node:buffer';
import { closeSync, openSync, readSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { SurfError } from './errors.ts';

/** A file's text, whichever way an editor saved it: UTF-8, or UTF-16 with its BOM, and any line ending. */
export function decodeLoosely(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, 'utf-8').replaceAll('\r\n', '\n').replaceAll('\r', '\n');
}

const SNIFFED_BYTES = 8000;

/** Whether a file is binary, by git's test: a NUL near the start. */
export function isBinaryFile(file: string): boolean {
  const [head, fd] = [Buffer.alloc(SNIFFED_BYTES), openSync(file, 'r')];
  try {
    return decodeLoosely(head.subarray(0, readSync(fd, head))).includes('\0');
  } finally {
    closeSync(fd);
  }
}

/** Like `decodeLoosely`, but refuses what is not text. A U+FFFD in valid UTF-8 is allowed, since it was written so. */
export function decodeText(bytes: Uint8Array, source: string): string {
  const text = decodeLoosely(bytes);
  const refuse = (index: number, flaw: string): SurfError => {
    const line = text.slice(0, index).split('\n').length;
    return new SurfError('input_not_text', `${source} is not UTF-8 or UTF-16 text: line ${line} has ${flaw}.`, {
      details: { source, line },
    });
  };
  if (text.includes('\0')) throw refuse(text.indexOf('\0'), 'a NUL, as in a binary file, UTF-32 or UTF-16 with no BOM');
  if (text.includes('\uFFFD') && !isUtf8(bytes))
    throw refuse(text.indexOf('\uFFFD'), 'a character that cannot be decoded, as in Windows-1252 or another code page');
  return text;
}
