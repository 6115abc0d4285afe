import { accessSync, constants, createReadStream, existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { errnoOf, SurfError } from '../contract/errors.ts';
import { MAX_PROMPT_BYTES } from '../contract/limits.ts';
import { promptTooLarge } from '../contract/prompt.ts';
import { isTerminal, say } from './terminal.ts';

const STDIN_NOTICE_MS = 500;
const causes: Record<string, string> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a folder',
  EACCES: 'permission is denied',
  ENOTDIR: 'part of its path is a file',
  EROFS: 'the file system is read-only',
};
const causeOf = (error: unknown): string => causes[errnoOf(error) ?? ''] ?? (error as Error).message;

async function readText(stream: AsyncIterable<Buffer>, source: string): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stream) {
    chunks.push(chunk);
    // UTF-16 with CRLF can take four times the room of the same prompt.
    if ((size += chunk.length) > 4 * MAX_PROMPT_BYTES) throw promptTooLarge();
  }
  return (await import('../home/text.ts')).decodeText(Buffer.concat(chunks), source);
}

export async function readPrompt({ prompt, input }: { prompt?: string; input?: string }): Promise<string> {
  if (prompt !== undefined && input !== undefined)
    throw new SurfError('bad_usage', 'Give the prompt or --input, not both.', { hint: 'See: surf ask --help' });
  if (prompt !== undefined) return prompt;
  if (input !== undefined) {
    return readText(createReadStream(input), input).catch((error: unknown) => {
      throw error instanceof SurfError
        ? error
        : new SurfError('input_unreadable', `${input} cannot be read: ${causeOf(error)}.`);
    });
  }
  const notice = setTimeout(
    () => say('Waiting for the prompt on stdin; end it with Ctrl-D.'),
    isTerminal(0) ? 0 : STDIN_NOTICE_MS,
  );
  return readText(process.stdin, 'stdin').finally(() => clearTimeout(notice));
}

/** Checked now, not in forty minutes. The engine makes any missing folders when it writes. */
export function assertWritable(path: string, kind: 'file' | 'folder'): void {
  try {
    const existing = statSync(path, { throwIfNoEntry: false });
    if (path === '/dev/null' && kind === 'file') return;
    if (
      existing &&
      !(kind === 'file' ? existing.isFile() && !/^\/(dev|proc)\/(std|fd\/|self\/)/.test(path) : existing.isDirectory())
    )
      throw new Error(`it is not a ${kind}`);
    if (existing) accessSync(path, constants.W_OK);
    let folder = kind === 'file' ? dirname(path) : path;
    while (!existsSync(folder)) folder = dirname(folder);
    accessSync(`${folder}/`, constants.W_OK | constants.X_OK);
    if (/^\/(proc|sys)(\/|$)/.test(folder)) throw new Error('no file can be made there');
  } catch (error) {
    throw new SurfError('output_unwritable', `${path} cannot be written: ${causeOf(error)}.`);
  }
}
