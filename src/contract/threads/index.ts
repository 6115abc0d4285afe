import { z } from 'zod';
import { defineCommand, internal, presets, withNames } from '../define.ts';
import { choice, cursor, jobId, outputPath, positiveNumber } from '../fields.ts';
import { filter } from '../rounds/fields.ts';
import { asJson } from '../text.ts';
import { threadMarkdown, threadTable } from './text.ts';
import { listedThread, threadView } from './views.ts';

const traits = presets({ topic: 'rounds', step: 'engine', needsStore: true, reaches: 'rounds' });

export const threadCommands = withNames({
  threads: defineCommand({
    summary: 'List conversations, the latest first, or search them.',
    example: 'surf threads --search "bloom filter"',
    positionals: ['words'],
    ...traits.reads,
    input: z.strictObject({
      words: z.array(z.string().max(1000)).max(100).describe('The same as --search').optional(),
      search: filter.shape.search
        .unwrap()
        .describe('Only threads with all of these words, in any order; the best first')
        .optional(),
      ...filter.pick({ state: true, provider: true, profile: true, label: true, since: true }).shape,
      limit: positiveNumber('N', 'List at most this many').max(1000).default(20),
      before: cursor(),
    }),
    output: z.object({ threads: z.array(listedThread), next: z.string().nullable() }),
    text: ({ threads, next }) => `${threadTable(threads)}${next ? `\nThere are more: add --before ${next}` : ''}`,
  }),
  thread: defineCommand({
    summary: 'Print or export a whole conversation.',
    example: 'surf thread last --output thread.md',
    positionals: ['id'],
    ...traits.reads,
    printsContent: true,
    input: z.strictObject({
      id: jobId('round', "Any of its rounds' or panels' ids"),
      format: choice(
        ['markdown', 'json'],
        'By default Markdown, or JSON for an --output that ends in .json',
      ).optional(),
      last: positiveNumber('N', 'Only its latest N turns').optional(),
      output: outputPath('Write it to this file').optional(),
      output_dir: outputPath('Write thread.md, thread.json and the artifacts to this folder', 'DIR').optional(),
    }),
    output: threadView,
    text: (thread, { format, output, output_dir }) =>
      (output ?? output_dir)
        ? `Wrote thread ${thread.id}, of ${thread.turns.length} turn${thread.turns.length === 1 ? '' : 's'}.`
        : format === 'json'
          ? asJson(thread)
          : threadMarkdown(thread),
  }),
  resolve: defineCommand({
    summary: "Give the id that `last`, the start of an id or a conversation's address stands for.",
    ...traits.reads,
    ...internal,
    input: z.strictObject({ reference: z.string().min(1), wanted: z.enum(['round', 'run', 'any']).default('any') }),
    /** The reference itself, if it is an id or the start of none. */
    output: z.object({ id: z.string() }),
  }),
});
