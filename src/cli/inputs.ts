import { accessSync, constants, existsSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { causeOf, misuse, SurfError } from '../base/errors.ts';
import { MAX_BATCH_BYTES, MAX_PROMPT_BYTES } from '../base/limits.ts';
import { promptTooLarge } from '../contract/rounds/prompt.ts';
import { assertNoSecretText, type Consent } from '../base/secrets/check.ts';
import { isStdin, isStream, nameOf, readBytes, STANDARD_STREAM, STDIN_SILENCE_MS, type Limit } from './streams.ts';
import { isTerminal } from './terminal.ts';

/** UTF-16 with CRLF can take four times the room of the same prompt. */
const MAX_INPUT_BYTES = 4 * MAX_PROMPT_BYTES;
const OWN_STREAM = /^\/(dev\/(std|fd\/)|proc\/self\/)/;

export const textOf = async (bytes: Buffer, source: string): Promise<string> =>
  (await import('../base/text.ts')).decodeText(bytes, source);

async function readText(path: string, limit: Limit = { maxBytes: MAX_INPUT_BYTES, tooLarge: promptTooLarge }) {
  return textOf(await readBytes(path, limit), nameOf(path));
}

export interface PromptSource extends Consent {
  prompt?: string;
  input?: string;
  stdin?: boolean;
}

/** From the argument, a file or stdin. With a prompt, `--input -` is its context, which is not read here. */
export async function readPrompt({ prompt, input, stdin = true, ...consent }: PromptSource): Promise<string> {
  if (prompt !== undefined && input !== undefined && !isStdin(input))
    throw misuse('ask', 'Give the prompt or --input, not both.');
  if (prompt !== undefined && prompt !== STANDARD_STREAM) return prompt;
  const named = input ?? prompt;
  if (named === undefined && !stdin) return '';
  const path = named ?? STANDARD_STREAM;
  const silenceMs = named === undefined && !isTerminal(0) ? STDIN_SILENCE_MS : undefined;
  const text = await readText(path, {
    maxBytes: MAX_INPUT_BYTES,
    tooLarge: promptTooLarge,
    silenceMs,
    what: 'the prompt',
  });
  if (isStream(path) && text) await assertNoSecretText(text, nameOf(path), path, consent);
  return text;
}

export const readArgument = (): Promise<string> => readText(STANDARD_STREAM);

export function readBatchFile(file: string): Promise<string> {
  const tooLarge = (): SurfError =>
    new SurfError('bad_batch', `${file} is larger than the limit of ${MAX_BATCH_BYTES / 1024 / 1024} MB.`, {
      hint: 'Split it into several batches.',
    });
  return readText(file, { maxBytes: MAX_BATCH_BYTES, tooLarge });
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
