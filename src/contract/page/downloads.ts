import { z } from 'zod';
import { outputPath } from '../fields.ts';

export const downloadView = z.object({
  /** The name that the site suggested. Empty while it is not known. */
  name: z.string(),
  url: z.string(),
  state: z.enum(['in_progress', 'completed', 'failed']),
  /** Null until it is complete, and in a browser that does not say where it saves. */
  path: z.string().nullable(),
  error: z.string().nullable(),
});
export type DownloadView = z.infer<typeof downloadView>;

export function downloadText({ name, url, state, path, error }: DownloadView): string {
  const outcomes = {
    in_progress: 'is under way. Wait for it: surf wait.download',
    completed: path ? `is saved as ${path}` : "is saved in the browser's download folder",
    failed: `failed (${error})`,
  };
  return `a download, ${JSON.stringify(name || url)}, ${outcomes[state]}`;
}

export const downloadFields = {
  output: outputPath('Wait for a download, and move it to this file').meta({ takesFreeName: true }).optional(),
  output_dir: outputPath('The same, into this folder under a free name', 'DIR')
    .meta({ takesFreeName: true })
    .optional(),
};
export type DownloadInput = z.output<z.ZodObject<typeof downloadFields>>;
