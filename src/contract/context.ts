import { z } from 'zod';
import { defineCommand, path, repeated, text, toggle } from './define.ts';
import { MAX_CONTEXT_FILE_BYTES, MAX_INLINE_CONTEXT_CHARS } from './limits.ts';
import { tabId } from './tabs.ts';

const disposition = z.enum(['inline', 'bundle']);

const contextEntry = z.object({
  /** From the root, or a page's address. */
  path: z.string(),
  /** Of the file as it is on disk, as is the hash. */
  bytes: z.int(),
  sha256: z.string(),
  tokens: z.int(),
  disposition,
  /** Why it needed `--allow-sensitive`. */
  sensitive: z.enum(['secret_name', 'gitignored']).nullable(),
});
export type ContextEntry = z.infer<typeof contextEntry>;

export const contextManifest = z.object({
  disposition,
  attachment: z.string().nullable(),
  transform: z.enum(['raw', 'repomix']),
  chars: z.int(),
  tokens: z.int(),
  files: z.array(contextEntry),
});
export type ContextManifest = z.infer<typeof contextManifest>;

/** What is added to a prompt begins with one of these, after an empty line. */
export const contextOpenings = { inline: '# Context\n\n', attached: 'The context is in the attached file ' };

/** The caller packs, in its own folder and with its own rights. The engine gets only the outcome. */
export const contextFields = {
  files: repeated('GLOB', 'Send the text of these files, or leave out those after a !').optional(),
  files_root: path('Where --files starts from; by default, the current folder', 'DIR').optional(),
  allow_sensitive: toggle('Send files that have the name of a secret, or are named although git ignores them'),
  max_file_size: z.coerce
    .number<number | string>()
    .int()
    .min(1)
    .meta({ value: 'BYTES', description: `The limit for each of --files; by default ${MAX_CONTEXT_FILE_BYTES}` })
    .optional(),
  transport: z
    .enum(['inline', 'upload'])
    .meta({
      value: 'inline|upload',
      description: `How the context goes; by default inline up to ${MAX_INLINE_CONTEXT_CHARS} characters`,
    })
    .optional(),
  repomix: toggle('Pack the files with your own Repomix, which runs its configuration'),
  with_page: toggle('Send the text of the tab that is in front'),
  page_tab: tabId('Send the text of this tab, from `surf tab.list`').optional(),
  copy: toggle('With --dry-run, put the message and its context on the clipboard'),
};
export type ContextOptions = Partial<z.output<z.ZodObject<typeof contextFields>>>;

export const pageText = defineCommand({
  name: 'tab.text',
  summary: 'Read the text of a tab or, with no id, of the one in front.',
  example: null,
  input: z.strictObject({ tab_id: tabId('The tab').optional(), profile: text('NAME', 'In this profile').optional() }),
  output: z.object({ url: z.string(), title: z.string(), text: z.string() }),
});
export type PageText = z.infer<typeof pageText.output>;
