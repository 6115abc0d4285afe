import { failureOf, SurfError } from '../base/errors.ts';
import { assertNoSecretText } from '../base/secrets/check.ts';
import type { ContextSources, Streams } from '../client/caller.ts';
import type { Piped } from '../client/pack/index.ts';
import { STANDARD_STREAM } from '../client/paths.ts';
import { decode, promptLimit, sourceLimit } from '../client/read-text.ts';
import { isStdin, isStdinPiped, isStream, nameOf, readBytes, STDIN_SILENCE_MS, type ReadOptions } from './streams.ts';
import { isTerminal } from './terminal.ts';

/** The text of a file or a stream, by default of stdin. */
export const readText = async (path = STANDARD_STREAM, options: ReadOptions = promptLimit): Promise<string> =>
  decode(await readBytes(path, options), nameOf(path));

async function readSource(path: string, { max_file_size }: ContextSources, silenceMs?: number): Promise<Piped> {
  const name = nameOf(path);
  const upload = `upload it with --file ${path}`;
  const bytes = await readBytes(path, { ...sourceLimit(name, max_file_size, upload), silenceMs, what: 'context' });
  const text = await decode(bytes, name).catch((error: unknown) => {
    const { code, message, details } = failureOf(error);
    throw new SurfError(code, message, { details, hint: `Convert it to UTF-8, or ${upload}` });
  });
  return { name, path: isStdin(path) ? STANDARD_STREAM : path, text };
}

/** This process's streams, as the pipeline reads them. Stdin is read even if no flag names it. */
export const streams: Streams = {
  async readPrompt({ prompt, input, stdin = true, ...consent }) {
    // Beside a prompt, `--input -` is its context, which is read later.
    if (prompt !== undefined && input !== undefined && !isStdin(input)) return undefined;
    if (prompt !== undefined && prompt !== STANDARD_STREAM) return prompt;
    const named = input ?? prompt;
    if (named === undefined ? !stdin : !isStream(named)) return undefined;
    const path = named ?? STANDARD_STREAM;
    const silenceMs = named === undefined && !isTerminal(0) ? STDIN_SILENCE_MS : undefined;
    const text = await readText(path, { ...promptLimit, silenceMs, what: 'the prompt' });
    if (text) await assertNoSecretText(text, nameOf(path), path, consent);
    return text;
  },

  async readContext(sources) {
    const { files, context_text: text, stdin = true } = sources;
    const isTextOnStdin = text === STANDARD_STREAM;
    const piped: Piped[] = [];
    for (const path of new Set([...(isTextOnStdin ? [STANDARD_STREAM] : []), ...(files?.filter(isStream) ?? [])])) {
      const source = await readSource(path, sources);
      if (!source.text.trim())
        throw new SurfError('no_files_matched', `${source.name} is empty.`, {
          hint: 'Check the command that feeds it.',
        });
      piped.push(source);
    }
    const unnamed = stdin && (await isStdinPiped()) && (await readSource(STANDARD_STREAM, sources, STDIN_SILENCE_MS));
    if (unnamed && unnamed.text.trim()) piped.push(unnamed);
    return { piped, files: files?.filter((glob) => !isStream(glob)), context_text: isTextOnStdin ? undefined : text };
  },
};
