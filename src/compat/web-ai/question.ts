import { z } from 'zod';
import { SurfError } from '../../base/errors.ts';
import { inputFile, repeated, stdinField, text, toggle } from '../../contract/fields.ts';
import type { InputOf } from '../../contract/index.ts';
import { contextFields } from '../../contract/rounds/context.ts';
import { normalizePrompt } from '../../contract/rounds/prompt.ts';
import { globsIn } from './context-file.ts';

const ROLE = 'Answer the request in the USER section.';
const INSTRUCTIONS =
  'Search the web where that can confirm a fact, and cite each source beside the claim that it supports.';

const part = (description: string) => text('TEXT', description).optional();
export const vendor = text('NAME', 'The site: chatgpt, gemini, grok, or another that `surf providers` lists')
  .regex(/^[^,]*$/, 'expected one site')
  .default('chatgpt');

export const questionFlags = z.strictObject({
  vendor,
  prompt: text('TEXT', 'What to ask'),
  system: part("The envelope's SYSTEM section"),
  project: part('The project that it is about'),
  goal: part('What it is for'),
  context: part('Background'),
  output: part('The form that the answer should take'),
  constraints: part('What the answer must keep to'),
  inline_only: toggle('Upload nothing'),
  context_from_files: repeated('GLOB', 'Send the text of these files').optional(),
  context_file: inputFile('And of those that this file lists: a glob on each line').optional(),
  context_exclude: repeated('GLOB', 'But not of these').optional(),
  context_transport: contextFields.transport,
  context_transform: text('raw|repomix', 'How the files are packed').default('raw'),
  max_context_file_size: contextFields.max_file_size,
  max_file_size: contextFields.max_file_size,
  allow_grok_context_pack: toggle('Send a context package although the site is Grok'),
  allow_file: contextFields.allow_file,
  allow_sensitive: contextFields.allow_sensitive,
  context_text: contextFields.context_text,
  stdin: stdinField,
});
export type Question = z.output<typeof questionFlags>;

export function usageError(message: string, errorCode?: string): SurfError {
  return new SurfError('bad_usage', message, { hint: 'See: surf web-ai --help', details: { errorCode } });
}

function envelope({ system = ROLE, project, goal, context, prompt, output, constraints }: Question): string {
  const parts = { Project: project, Goal: goal, Context: context, Question: normalizePrompt(prompt) };
  const user = Object.entries({ ...parts, Output: output, Constraints: constraints })
    .filter(([, body]) => body)
    .map(([heading, body]) => `## ${heading}\n${body}`);
  return [`[SYSTEM]\n${system}`, `[USER]\n${user.join('\n\n')}`, `[INSTRUCTIONS]\n${INSTRUCTIONS}`].join('\n\n');
}

/** The question and its context, as `ask` takes them. */
export function askInputOf(flags: Question): InputOf<'ask'> {
  const { context_from_files = [], context_exclude = [], context_transport, context_transform, inline_only } = flags;
  if (!['raw', 'repomix'].includes(context_transform))
    throw usageError('--context-transform is raw or repomix.', 'context.transform-invalid');
  if (inline_only && context_transport === 'upload') throw usageError('--inline-only does not go with an upload.');
  const repomix = context_transform === 'repomix';
  const named = [...context_from_files, ...(flags.context_file ? globsIn(flags.context_file) : [])];
  const wanted = repomix && named.length === 0 ? ['.'] : named;
  const files = [...wanted, ...context_exclude.map((glob) => `!${glob}`)];
  return {
    prompt: envelope(flags),
    provider: flags.vendor,
    allow_file: flags.allow_file,
    allow_sensitive: flags.allow_sensitive,
    context_text: flags.context_text,
    stdin: flags.stdin,
    ...(files.length > 0 && {
      files,
      repomix,
      transport: context_transport ?? (inline_only ? 'inline' : undefined),
      max_file_size: flags.max_context_file_size ?? flags.max_file_size,
    }),
  };
}
