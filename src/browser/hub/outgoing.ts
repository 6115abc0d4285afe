import { isUtf8 } from 'node:buffer';
import { unescape } from 'node:querystring';
import { unzipSync } from 'node:zlib';

/** What a request or a frame holds: this round's prompt, plainly something else, or what cannot be read. */
export type OutgoingKind = 'prompt' | 'other' | 'unreadable';

/** A run of base64 or hex that could hold the prompt, whose sentinel request packs into 64 bytes at best. */
const ENCODED_RUN = /[\w+/-]{86,}/g;
/** Base64 may be broken into lines, and JSON may escape those breaks. */
const WRAPPED_LINE = /(\r?\n|(?:\\r)?\\n)(?<=[\w+/-]{60}\1)/g;
const BYTE_LIST = /(?:\d{1,3}, ?){64}/;
/** Any control character but white space. Bytes that hold one are not text. */
export const CONTROL_CHARACTER = /[^\P{Cc}\s]/u;
const MAX_UNPACKED_BYTES = 64 * 1024 * 1024;
const MAX_LAYERS = 3;

/** The bytes, inflated if they are gzip or zlib. */
export function inflated(bytes: Buffer): Buffer {
  try {
    return unzipSync(bytes, { maxOutputLength: MAX_UNPACKED_BYTES });
  } catch {
    return bytes;
  }
}

const decoded = (run: string): Buffer => Buffer.from(run, /^[\da-f]+$/i.test(run) ? 'hex' : 'base64');

/** Looks for the nonce through compression, percent-encoding, base64 and hex. Only readable text can be ruled out. */
export function classifyOutgoing(packed: Buffer, nonce: string, layer = 0): OutgoingKind {
  const bytes = inflated(packed);
  if (bytes.includes(nonce)) return 'prompt';
  const text = unescape(bytes.toString()).replaceAll(String.raw`\/`, '/');
  const runs = text.replaceAll(WRAPPED_LINE, '').match(ENCODED_RUN) ?? [];
  const inner = runs.map((run) =>
    layer < MAX_LAYERS ? classifyOutgoing(decoded(run), nonce, layer + 1) : 'unreadable',
  );
  if (inner.includes('prompt')) return 'prompt';
  const isText = isUtf8(bytes) && !CONTROL_CHARACTER.test(text) && !text.includes('\uFFFD') && !BYTE_LIST.test(text);
  return isText && !inner.includes('unreadable') ? 'other' : 'unreadable';
}
