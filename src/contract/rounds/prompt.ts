import type { ContextOptions } from './context.ts';
import { SurfError } from '../../base/errors.ts';
import { MAX_PROMPT_BYTES } from '../../base/limits.ts';

export function promptTooLarge(): SurfError {
  return new SurfError(
    'prompt_too_large',
    `The prompt is larger than the limit of ${MAX_PROMPT_BYTES / 1024 / 1024} MB.`,
  );
}

/** The prompt as it will be typed. Blank lines before it and white space after it say nothing, and editors add them. */
export function normalizePrompt(text = ''): string {
  const prompt = text.toWellFormed().replaceAll(/\r\n?/g, '\n').trimEnd();
  if (!prompt) throw new SurfError('empty_prompt', 'The prompt is empty.');
  if (prompt.includes('\0')) throw new SurfError('input_not_text', 'The prompt has a NUL character.');
  if (Buffer.byteLength(prompt) > MAX_PROMPT_BYTES) throw promptTooLarge();
  return prompt.slice(prompt.lastIndexOf('\n', prompt.search(/\S/)) + 1);
}

/** Ids sort by time, and mean nothing else. */
export function mintRoundId(): string {
  const random = Math.floor(Math.random() * 36 ** 8).toString(36);
  return `r${Date.now().toString(36)}${random.padStart(8, '0')}`;
}

/** A record, so that the compiler misses none, and not the schema, so that the command line need not load it. */
const contextFlags: Record<keyof ContextOptions, null> = {
  files: null,
  files_root: null,
  context_text: null,
  allow_file: null,
  allow_sensitive: null,
  max_file_size: null,
  transport: null,
  repomix: null,
  with_page: null,
  session: null,
  page_tab: null,
  copy: null,
};

/** Those that are set, of the flags that the caller acts on before it dispatches. */
export function contextFlagsIn(asked: { [Flag in keyof ContextOptions]?: unknown }): (keyof ContextOptions)[] {
  return (Object.keys(contextFlags) as (keyof ContextOptions)[]).filter((flag) => asked[flag]);
}
