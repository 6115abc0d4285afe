import { z } from 'zod';
import { between, choice, outputPath, text, toggle } from '../fields.ts';
import { definePageCommand, lookTraits } from './define.ts';

export const pdfCommands = {
  'page.pdf': definePageCommand({
    aliases: ['pdf'],
    summary: 'Print the whole page to a PDF file.',
    example: 'surf page.pdf --output page.pdf',
    ...lookTraits.idempotent,
    ignoresFrame: true,
    positionals: ['output'],
    fields: {
      output: outputPath('Where to save it'),
      paper: choice(
        ['letter', 'legal', 'tabloid', 'a3', 'a4', 'a5'],
        "The paper (default: the page's own, else letter)",
      ).optional(),
      landscape: toggle('Turn the paper on its side'),
      background: z.boolean().default(true).describe('Leave out background colours and images'),
      scale: between(0.1, 2, 'N', 'Scale the page by this').default(1),
      pages: text('RANGES', 'Only these pages, such as 1-3,7')
        .regex(/^\d+(-\d*)?(, ?\d+(-\d*)?)*$/, 'expected pages such as 1-3,7')
        .optional(),
    },
    output: z.object({ path: z.string(), bytes: z.int() }),
    text: ({ path, bytes }) => `Saved ${path} (${bytes} bytes).`,
  }),
};
