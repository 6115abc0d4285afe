import { SurfError } from '../../base/errors.ts';
import { MAX_PROMPT_BYTES } from '../../base/limits.ts';
import type { ContextOptions } from './context.ts';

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

/** The names of `contextFields`. They are repeated here so that the command line loads no zod; the compiler checks them. */
const contextFlags: Record<keyof ContextOptions, null> = {
  files: null,
  diff: null,
  staged: null,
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
  with_url: null,
  allow_private: null,
  copy: null,
};

/** The context flags that are set. The caller acts on these before it queues the round. */
export function contextFlagsIn(asked: { [Flag in keyof ContextOptions]?: unknown }): (keyof ContextOptions)[] {
  return (Object.keys(contextFlags) as (keyof ContextOptions)[]).filter((flag) => asked[flag]);
}
