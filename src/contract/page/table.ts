import { z } from 'zod';
import { wholeNumber } from '../fields.ts';
import { asJson } from '../text.ts';
import { definePageCommand, lookTraits } from './define.ts';
import { capFields, elementFields } from './fields.ts';

const tableData = z.object({
  /** Its caption or label. */
  name: z.string(),
  /** The keys of each row, in the order of the columns. */
  headers: z.array(z.string()),
  rows: z.array(z.record(z.string(), z.string())),
  total_rows: z.int(),
  next_offset: z.int().nullable(),
  /** What has been cut or could not be read. */
  notes: z.array(z.string()),
});
export type TableData = z.infer<typeof tableData>;

export const tableCommands = {
  'page.table': definePageCommand({
    aliases: ['table'],
    summary: 'Print a table or an ARIA grid as JSON, with an object for each row.',
    example: 'surf page.table "#orders"',
    printsContent: true,
    ...lookTraits.reads,
    reaches: 'pages',
    positionals: ['target'],
    fields: {
      ...elementFields,
      max_bytes: capFields.max_bytes,
      offset: wholeNumber('N', 'Skip this many rows').default(0),
    },
    output: tableData,
    text: asJson,
  }),
};
