import { z } from 'zod';
import { misuse } from '../../base/errors.ts';
import { flagOf } from '../../base/shell-quote.ts';
import { inputPath, text } from '../fields.ts';

/** The flags of `ask` that make it a batch. */
export const batchFields = {
  batch: inputPath(
    'Ask once for each row of this CSV, TSV, xlsx, JSON Lines or text file; %{Column} in the prompt is its cell',
  ).optional(),
  column: text('NAME', "The column for a batch's answers; by default `answer`. Cells that you have filled stay")
    .max(200)
    .optional(),
  sheet: text('NAME', "The sheet of a batch's workbook; by default the one that has the prompt's columns").optional(),
  retry_failed: z.boolean().describe("Ask a batch's failed and cancelled rows again").optional(),
};

/** Refuses, for one round, the flags that only a batch acts on. */
export function assertNoBatchFlags(asked: { [Flag in keyof typeof batchFields]?: unknown }): void {
  const stray = (Object.keys(batchFields) as (keyof typeof batchFields)[]).find((flag) => asked[flag]);
  if (stray) throw misuse('ask', `${flagOf(stray)} goes with --batch.`);
}
