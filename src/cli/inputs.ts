import { accessSync, constants, createReadStream, existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { causeOf, misuse, SurfError } from '../contract/errors.ts';
import { MAX_BATCH_BYTES, MAX_PROMPT_BYTES } from '../contract/limits.ts';
import { promptTooLarge } from '../contract/prompt.ts';
import { isTerminal, say } from './terminal.ts';

/** In place of a file's name. */
export const STANDARD_STREAM = '-';

const STDIN_NOTICE_MS = 500;
/** UTF-16 with CRLF can take four times the room of the same prompt. */
const MAX_INPUT_BYTES = 4 * MAX_PROMPT_BYTES;
const OWN_STREAM = /^\/(dev\/(std|fd\/)|proc\/self\/)/;

async function readText(
  stream: AsyncIterable<Buffer>,
  source: string,
  maxBytes = MAX_INPUT_BYTES,
  tooLarge = promptTooLarge,
): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  try {
    for await (const chunk of stream) {
      chunks.push(chunk);
      if ((size += chunk.length) > maxBytes) break;
    }
  } catch (error) {
    throw new SurfError('input_unreadable', `${source} cannot be read: ${causeOf(error)}.`);
  }
  if (size > maxBytes) throw tooLarge();
  return (await import('../home/text.ts')).decodeText(Buffer.concat(chunks), source);
}

function readStdin(): Promise<string> {
  const announce = (): void => say('Waiting for the prompt on stdin; end it with Ctrl-D.');
  const notice = setTimeout(announce, isTerminal(0) ? 0 : STDIN_NOTICE_MS);
  return readText(process.stdin, 'stdin').finally(() => clearTimeout(notice));
}

export async function readPrompt({ prompt, input }: { prompt?: string; input?: string }): Promise<string> {
  if (prompt !== undefined && input !== undefined) throw misuse('ask', 'Give the prompt or --input, not both.');
  if (prompt !== undefined && prompt !== STANDARD_STREAM) return prompt;
  return input === undefined || input === STANDARD_STREAM ? readStdin() : readText(createReadStream(input), input);
}

export const readArgument = (): Promise<string> => readText(process.stdin, 'stdin');

export function readBatchFile(file: string): Promise<string> {
  const tooLarge = (): SurfError =>
    new SurfError('bad_batch', `${file} is larger than the limit of ${MAX_BATCH_BYTES / 1024 / 1024} MB.`, {
      hint: 'Split it into several batches.',
    });
  return readText(file === STANDARD_STREAM ? process.stdin : createReadStream(file), file, MAX_BATCH_BYTES, tooLarge);
}

function checkFolder(path: string): void {
  let nearest = path;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  accessSync(`${nearest}/`, constants.W_OK | constants.X_OK);
  // Root is told that it may write there.
  if (/^\/(proc|sys)(\/|$)/.test(nearest)) throw new Error('no file can be made there');
}

function checkFile(path: string): void {
  if (path === '/dev/null') return;
  const existing = statSync(path, { throwIfNoEntry: false });
  if (path.endsWith('/') || existing?.isDirectory()) throw new Error('it is a folder');
  if (existing && !existing.isFile()) throw new Error('it is not a regular file');
  if (existing) accessSync(path, constants.W_OK);
  checkFolder(dirname(path));
}

/** Checked now, not in forty minutes. The engine makes any missing folders when it writes. */
export function assertWritable(path: string, kind: 'file' | 'folder'): void {
  try {
    if (path === STANDARD_STREAM || OWN_STREAM.test(path))
      throw new Error("the engine writes it, and does not have this command's streams");
    if (kind === 'file') checkFile(path);
    else checkFolder(path);
  } catch (error) {
    throw new SurfError('output_unwritable', `${path} cannot be written: ${causeOf(error)}.`, {
      hint: `Name a ${kind} that you can write, then run the command again.`,
    });
  }
}

type Outputs = Partial<Record<'output' | 'output_image' | 'output_zip' | 'output_dir' | 'download_dir', string>>;

/** Each place in which a round is asked to leave something. */
export function assertOutputs(flags: Outputs): void {
  for (const file of [flags.output, flags.output_image, flags.output_zip]) if (file) assertWritable(file, 'file');
  for (const folder of [flags.output_dir, flags.download_dir]) if (folder) assertWritable(folder, 'folder');
}
