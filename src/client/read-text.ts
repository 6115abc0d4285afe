import { createReadStream } from 'node:fs';
import { causeOf, SurfError } from '../base/errors.ts';
import {
  inMegabytes,
  MAX_BATCH_BYTES,
  MAX_CONTEXT_BYTES,
  MAX_CONTEXT_FILE_BYTES,
  MAX_PROMPT_BYTES,
} from '../base/limits.ts';
import { promptTooLarge } from '../contract/rounds/prompt.ts';

export interface SizeLimit {
  maxBytes: number;
  tooLarge: () => SurfError;
}

/** UTF-16 with CRLF can take four times the room of the same prompt. */
export const promptLimit: SizeLimit = { maxBytes: 4 * MAX_PROMPT_BYTES, tooLarge: promptTooLarge };

export const batchLimit = (name: string): SizeLimit => ({
  maxBytes: MAX_BATCH_BYTES,
  tooLarge: () =>
    new SurfError('bad_batch', `${name} is larger than the limit of ${inMegabytes(MAX_BATCH_BYTES)}.`, {
      hint: 'Split it into several batches.',
    }),
});

/** The limit for one source of context that is no file. `upload` is how the caller could upload it instead. */
export function sourceLimit(name: string, maxFileSize: unknown, upload: string): SizeLimit {
  const maxBytes = Math.min(Number(maxFileSize) || MAX_CONTEXT_FILE_BYTES, MAX_CONTEXT_BYTES);
  const tooLarge = (): SurfError =>
    new SurfError('context_too_large', `${name} has more than ${maxBytes} bytes, the limit for one source.`, {
      hint: `Raise --max-file-size, or ${upload}`,
    });
  return { maxBytes, tooLarge };
}

/** Reads a stream to its end, or until it passes the limit. `name` is for messages. */
export async function readAll(
  stream: AsyncIterable<Buffer>,
  name: string,
  { maxBytes, tooLarge }: SizeLimit,
  onChunk?: () => void,
): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      onChunk?.();
      chunks.push(chunk);
      if ((size += chunk.length) > maxBytes) throw tooLarge();
    }
    return Buffer.concat(chunks);
  } catch (error) {
    if (error instanceof SurfError) throw error;
    throw new SurfError('input_unreadable', `${name} cannot be read: ${causeOf(error)}.`, { cause: error });
  }
}

/** The decoder is loaded on demand, since most commands need none. */
export const decode = async (bytes: Buffer, name: string): Promise<string> =>
  (await import('../base/text.ts')).decodeText(bytes, name);

export const readPromptFile = async (path: string): Promise<string> =>
  decode(await readAll(createReadStream(path), path, promptLimit), path);
