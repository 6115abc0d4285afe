import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import { failureOf, SurfError } from '../base/errors.ts';
import { assertNoCodeFence } from '../base/jsonc.ts';
import { decodeText } from '../base/text.ts';
import { badLine } from './table.ts';

export interface TextFile {
  /** With its own line ends, and without a BOM. */
  text: string;
  /** Encodes a text as this file was encoded. */
  encode: (text: string) => Buffer;
}

export function readTextFile(bytes: Buffer, name: string): TextFile {
  try {
    decodeText(bytes, name);
  } catch (error) {
    const { code, message, details } = failureOf(error);
    throw new SurfError(code, message, { details, hint: 'Save it as UTF-8 ("CSV UTF-8" in Excel) or as .xlsx.' });
  }
  const text = legacyHookDecode(bytes, 'utf-8');
  assertNoCodeFence(text, (_, what, hint) => badLine(name, 1, `${what} ${hint}`));
  const marked = getBOMEncoding(bytes);
  const encode = (saved: string): Buffer => {
    const encoded = Buffer.from(marked ? `\uFEFF${saved}` : saved, marked?.startsWith('utf-16') ? 'utf16le' : 'utf8');
    return marked === 'utf-16be' ? encoded.swap16() : encoded;
  };
  return { text, encode };
}
