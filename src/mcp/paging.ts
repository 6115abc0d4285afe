import { z } from 'zod';
import { failureOf, SurfError } from '../base/errors.ts';
import { segmentsOf } from '../base/segmenter.ts';
import { longReplyFile, readLongReply, saveLongReply, type ReplySource } from '../home/long-replies.ts';
import type { Paths } from '../home/paths.ts';
import { defineTool } from './tool.ts';

/** The room that a page leaves for its `NextPage`. */
export const NEXT_PAGE_BYTES = 1000;

/** Says that a text goes on, and how to get the rest. */
export interface NextPage {
  cursor?: string;
  file?: string;
  hint: string;
}

/** The size of a value as JSON, which is the larger of the two forms in which a client may show it. */
export const sizeOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value));

/** The page of `text` that starts at `start`. It ends at a line's end if one is near, and never inside a character. */
export function pageOf(text: string, start: number, maxBytes: number): string {
  const rest = text.slice(start, start + maxBytes);
  let [fits, tooLong] = [0, rest.length + 1];
  while (tooLong - fits > 1) {
    const length = (fits + tooLong) >> 1;
    if (sizeOf(rest.slice(0, length)) <= maxBytes) fits = length;
    else tooLong = length;
  }
  if (fits === rest.length) return rest;
  const lineEnd = rest.lastIndexOf('\n', fits - 1) + 1;
  if (lineEnd > fits * 0.8) return rest.slice(0, lineEnd);
  // Only a letter with a whole page of accents on it is cut between code points.
  const codePointEnd = rest.codePointAt(fits - 1)! > 0xffff ? fits - 1 : fits;
  return rest.slice(0, segmentsOf(rest, 'grapheme').containing(fits)!.index || codePointEnd);
}

function nextPageOf(paths: Paths, name: string, shown: number, total: number): NextPage {
  const cursor = `${name}@${shown}`;
  const hint = `${total - shown} of ${total} characters are still to come. Call surf_more with the cursor, or read the file, which has them all.`;
  return { cursor, file: longReplyFile(paths, name), hint };
}

/** Saves a text of which the first `shown` characters are in the reply. If that fails, the reply still goes out. */
export async function saveRest(paths: Paths, text: string, shown: number, source: ReplySource): Promise<NextPage> {
  try {
    return nextPageOf(paths, await saveLongReply(paths, text, source), shown, text.length);
  } catch (error) {
    const cause = failureOf(error).message;
    return {
      hint: `${text.length - shown} of ${text.length} characters are missing, and could not be saved: ${cause}`,
    };
  }
}

export const moreTool = defineTool({
  name: 'surf_more',
  description: 'Get the next page of a reply that has `next_page`. Go on until a reply has none.',
  input: z.strictObject({ cursor: z.string().describe('From the last reply') }),
  annotations: { readOnlyHint: true, openWorldHint: false },
  async run({ cursor }, { caller: { client }, maxBytes }) {
    const [, name = '', offset] = /^(.+)@(\d+)$/.exec(cursor.trim()) ?? [];
    const { text, collects } = await readLongReply(client.paths, name);
    const start = Number(offset);
    if (start >= text.length)
      throw new SurfError('bad_usage', `That reply has only ${text.length} characters.`, {
        hint: 'Give `cursor` exactly as the last reply had it.',
      });
    const page = pageOf(text, start, maxBytes - NEXT_PAGE_BYTES);
    const end = start + page.length;
    if (end === text.length) return { value: { text: page, is_last_page: true }, answerIn: 'text', collects };
    return { value: { text: page, next_page: nextPageOf(client.paths, name, end, text.length) }, answerIn: 'text' };
  },
});
