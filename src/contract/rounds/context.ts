import { z } from 'zod';
import { MAX_CONTEXT_FILE_BYTES, MAX_INLINE_CONTEXT_CHARS } from '../../base/limits.ts';
import { choice, inputPath, inputPaths, positiveNumber, repeated, text, toggle } from '../fields.ts';
import { tabId } from '../tabs/fields.ts';

const disposition = z.enum(['inline', 'bundle']);

const contextEntry = z.object({
  /** The file's path from the root, or a page's address. */
  path: z.string(),
  /** The size of the file as it is on disk. The hash is of the same bytes. */
  bytes: z.int(),
  sha256: z.string(),
  tokens: z.int(),
  disposition,
  /** Why the file needed `--allow-file` or `--allow-sensitive`, if it did. */
  sensitive: z.enum(['secret_name', 'secret_content', 'gitignored']).nullable(),
});
export type ContextEntry = z.infer<typeof contextEntry>;

/** A file that a folder, a glob or a change holds, and that was passed over. Of a `large` one, the patch is sent. */
const skipped = z.object({ path: z.string(), reason: z.enum(['binary', 'secret_name', 'large']) });
export type Skipped = z.infer<typeof skipped>;

export const contextManifest = z.object({
  disposition,
  attachment: z.string().nullable(),
  transform: z.enum(['raw', 'repomix']),
  chars: z.int(),
  tokens: z.int(),
  files: z.array(contextEntry),
  skipped: z.array(skipped).optional(),
  /** With `--diff` or `--staged`: what is compared, and the files in the patch. */
  change: z.object({ title: z.string(), paths: z.array(z.string()) }).optional(),
  /** How much came from stdin, a `<(…)` or `--context-text`. */
  piped_bytes: z.int().optional(),
  page: z.object({ title: z.string(), url: z.string() }).optional(),
  /** The pages of `--with-url`, each at the address that answered. */
  urls: z.array(z.object({ title: z.string(), url: z.string() })).optional(),
});
export type ContextManifest = z.infer<typeof contextManifest>;

/** The words with which the context begins, after the prompt and an empty line. */
export const contextOpenings = { inline: '# Context\n\n', attached: 'The context is in the attached file ' };

/** The flags for context. The caller packs it, in its own folder and with its own rights, and the engine gets the result. */
export const contextFields = {
  files: repeated('GLOB', 'Send the text of these files, or leave out those after a !; - is stdin')
    .meta({ reaches: 'files' })
    .optional(),
  diff: z
    .union([z.boolean(), z.string().min(1)])
    .meta({ value: 'REF', isValueOptional: true, reaches: 'files' })
    .describe("Send git's uncommitted change and its files; or all since REF, or a range A..B")
    .optional(),
  staged: z.boolean().meta({ reaches: 'files' }).describe('Send the staged change and its files').optional(),
  files_root: inputPath('Where --files and --diff start from; by default, the current folder', 'DIR')
    .meta({ names: 'only' })
    .optional(),
  context_text: text('TEXT', 'Send this text as context; - is stdin').optional(),
  allow_file: inputPaths('Send this one file although it is a secret or git ignores it; - is piped text')
    .meta({ names: 'only' })
    .optional(),
  allow_sensitive: toggle('Send every file that is a secret, or is named although git ignores it'),
  max_file_size: positiveNumber(
    'BYTES',
    `The limit for each of --files; by default ${MAX_CONTEXT_FILE_BYTES}`,
  ).optional(),
  transport: choice(
    ['inline', 'upload'],
    `How the context goes; by default inline up to ${MAX_INLINE_CONTEXT_CHARS} characters`,
  ).optional(),
  repomix: toggle('Pack the files with your own Repomix, which runs its configuration').meta({ reaches: 'host' }),
  with_page: toggle('Send the text of the tab that a browser command would use'),
  session: text('NAME', "With --with-page, this session's tab (default: SURF_SESSION)").optional(),
  page_tab: tabId('Send the text of this tab, from `surf tab.list`').optional(),
  with_url: repeated('URL', 'Fetch this address, and send its content').optional(),
  allow_private: toggle('Let --with-url reach loopback and private addresses').meta({ reaches: 'host' }),
  copy: toggle('With --dry-run, put the message and its context on the clipboard').meta({
    notInStep: 'runWaits',
    reaches: 'clipboardWrite',
  }),
};
export type ContextOptions = Partial<z.output<z.ZodObject<typeof contextFields>>>;
