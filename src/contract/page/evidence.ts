import { z } from 'zod';
import { internal } from '../define.ts';
import { outputPath } from '../fields.ts';
import { definePageCommand, lookTraits } from './define.ts';

export const evidenceCommands = {
  'page.evidence': definePageCommand({
    summary: "Save a tab's picture, and give its latest warnings and errors.",
    ...lookTraits.reads,
    ...internal,
    despiteDialog: true,
    fields: { output: outputPath('Where the picture goes') },
    output: z.object({ screenshot: z.string().nullable(), console: z.array(z.string()) }),
  }),
};
