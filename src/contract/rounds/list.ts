import { z } from 'zod';
import { defineCommand, internal, presets } from '../define.ts';
import { cursor, outputPath, positiveNumber, toggle } from '../fields.ts';
import { withExcerpts } from '../text.ts';
import { excerptView } from '../views/excerpt.ts';
import { filter } from './fields.ts';
import { roundTable, summaryText } from './text.ts';
import { roundSummary, roundView } from './views.ts';

const traits = presets({ topic: 'rounds', step: 'engine', needsStore: true, reaches: 'rounds' });

/** A round in a list. One that a search has found has the passage with its words. */
const listedRound = roundView.extend({ excerpt: excerptView.optional() });

export const listCommands = {
  rounds: defineCommand({
    summary: 'List rounds, newest first.',
    example: 'surf rounds --state failed --since 2h',
    ...traits.reads,
    input: z.strictObject({
      ...filter.shape,
      limit: positiveNumber('N', 'List at most this many').max(10_000).default(50),
      before: cursor(),
      summary: toggle('Count the rounds by state and code instead'),
      output_dir: outputPath('Write the answers and an index to this folder, in the order asked', 'DIR').optional(),
      ids: z.array(z.string()).meta({ internal: true }).optional(),
    }),
    output: z.union([
      z.object({ rounds: z.array(listedRound), more: z.boolean(), next: z.string().nullable() }),
      roundSummary,
    ]),
    text: (output) =>
      'total' in output
        ? summaryText(output)
        : `${withExcerpts(
            roundTable(output.rounds),
            output.rounds.map(({ excerpt }) => excerpt?.text),
          )}${output.next ? `\nThere are more: add --before ${output.next}` : ''}`,
  }),
  'rounds.save': defineCommand({
    summary:
      "Write each of these rounds' answers to a folder as it comes, unless it is there. Returns once all have ended.",
    ...traits.idempotent,
    ...internal,
    input: z.strictObject({ ids: z.array(z.string()), output_dir: outputPath('The folder', 'DIR') }),
    output: z.object({}),
  }),
  'rounds.keyed': defineCommand({
    summary: 'Find the rounds that have these keys, and put them in this order.',
    ...traits.idempotent,
    ...internal,
    input: z.strictObject({
      keys: z.array(z.string()),
      reorder: z.boolean().default(false),
      /** Fail now if a round that names no profile would. */
      needs_default_profile: z.boolean().default(false),
    }),
    output: z.object({ found: z.array(z.object({ id: z.string(), fingerprint: z.string() }).nullable()) }),
  }),
};
