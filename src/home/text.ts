import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { SurfError } from '../contract/errors.ts';

/** A file's text, whichever way an editor saved it: UTF-8, or UTF-16 with its BOM, and any line ending. */
export function decodeLoosely(bytes: Uint8Array): string {
  return legacyHookDecode(bytes, 'utf-8').replaceAll('\r\n', '\n').replaceAll('\r', '\n');
}

/** The same, but refuses what is not text. `isWellFormed` vouches that any U+FFFD was written as such. */
export function decodeText(bytes: Uint8Array, source: string, isWellFormed = false): string {
  const text = decodeLoosely(bytes);
  const flaw = (isWellFormed ? ['\0'] : ['\uFFFD', '\0']).map((mark) => text.indexOf(mark)).find((index) => index >= 0);
  if (flaw === undefined) return text;
  const line = text.slice(0, flaw).split('\n').length;
  throw new SurfError(
    'input_not_text',
    `${source} is not UTF-8 or UTF-16 text: line ${line} has a byte that cannot be decoded, a NUL or U+FFFD.`,
    {
      details: { source, line },
    },
  );
}
