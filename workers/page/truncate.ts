import { DEFAULT_OUTPUT_BYTES, type CappedText } from '../../src/contract/page/fields.ts';

const NEWLINE = 0x0a;

/** Cuts one page out of `text`. It ends at a line's end where that loses little, and never inside a character. */
export function truncate(text: string, { max_bytes = DEFAULT_OUTPUT_BYTES, offset = 0 } = {}): CappedText {
  const bytes = Buffer.from(text);
  const startOfCharacter = (at: number): number => (((bytes[at] ?? 0) & 0xc0) === 0x80 ? startOfCharacter(at - 1) : at);
  const start = startOfCharacter(offset);
  const limit = startOfCharacter(start + max_bytes);
  if (limit >= bytes.length)
    return { text: bytes.toString('utf8', start), total_bytes: bytes.length, next_offset: null };
  const endOfLine = bytes.lastIndexOf(NEWLINE, limit - 1) + 1;
  const end = endOfLine > start + max_bytes / 2 ? endOfLine : limit;
  return { text: bytes.toString('utf8', start, end), total_bytes: bytes.length, next_offset: end };
}
