import { z } from 'zod';
import { path } from '../define.ts';
import { definePageCommand } from './define.ts';

export const evidence = {
  'page.evidence': definePageCommand({
    name: 'page.evidence',
    summary: "Save a tab's picture, and give its latest warnings and errors.",
    example: null,
    effect: 'reads',
    despiteDialog: true,
    fields: { output: path('Where the picture goes') },
    output: z.object({ screenshot: z.string().nullable(), console: z.array(z.string()) }),
  }),
};
