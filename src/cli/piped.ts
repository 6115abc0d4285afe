import { failureOf, SurfError } from '../base/errors.ts';
import type { InputOf } from '../contract/index.ts';
import { MAX_CONTEXT_BYTES, MAX_CONTEXT_FILE_BYTES } from '../base/limits.ts';
import type { Piped } from '../client/pack/index.ts';
import { textOf } from './inputs.ts';
import type { Invocation } from './invocation.ts';
import { isStdin, isStdinPiped, isStream, nameOf, readBytes, STANDARD_STREAM, STDIN_SILENCE_MS } from './streams.ts';

type Asked = Pick<InputOf<'ask'>, 'files' | 'context_text' | 'max_file_size' | 'stdin'>;

async function read(path: string, { max_file_size }: Asked, silenceMs?: number): Promise<Piped> {
  const name = nameOf(path);
  const maxBytes = Math.min(Number(max_file_size) || MAX_CONTEXT_FILE_BYTES, MAX_CONTEXT_BYTES);
  const upload = `upload it with --file ${path}`;
  const tooLarge = (): SurfError =>
    new SurfError('context_too_large', `${name} has more than ${maxBytes} bytes, the limit for one source.`, {
      hint: `Raise --max-file-size, or ${upload}`,
    });
  const bytes = await readBytes(path, { maxBytes, tooLarge, silenceMs, what: 'context' });
  const text = await textOf(bytes, name).catch((error: unknown) => {
    const { code, message, details } = failureOf(error);
    throw new SurfError(code, message, { details, hint: `Convert it to UTF-8, or ${upload}` });
  });
  return { name, path: isStdin(path) ? STANDARD_STREAM : path, text };
}

/** The context that comes from no file, and what is left of `--files`. Stdin is read even if nothing names it. */
export async function takePiped(
  asked: Asked,
  { hasStreams }: Invocation,
): Promise<{ piped: Piped[]; files?: string[] }> {
  const { files, context_text: text, stdin = true } = asked;
  const isTextOnStdin = hasStreams && text === STANDARD_STREAM;
  const piped = text && !isTextOnStdin ? [{ name: 'text', path: STANDARD_STREAM, text }] : [];
  if (!hasStreams) return { piped, files };

  for (const path of new Set([...(isTextOnStdin ? [STANDARD_STREAM] : []), ...(files?.filter(isStream) ?? [])])) {
    const source = await read(path, asked);
    if (!source.text.trim())
      throw new SurfError('no_files_matched', `${source.name} is empty.`, { hint: 'Check the command that feeds it.' });
    piped.push(source);
  }
  const unnamed = stdin && (await isStdinPiped()) ? await read(STANDARD_STREAM, asked, STDIN_SILENCE_MS) : undefined;
  if (unnamed?.text.trim()) piped.push(unnamed);
  return { piped, files: files?.filter((glob) => !isStream(glob)) };
}
