import { z } from 'zod';
import { defineCommand, presets } from '../define.ts';
import { DURATION_FORMS, parseDuration } from '../duration.ts';
import { text, toggle } from '../fields.ts';
import { oneLine } from '../text.ts';
import { runView } from '../workflows/views.ts';
import { anyId, filter, roundId } from './fields.ts';
import { roundTable, roundText } from './text.ts';
import { roundView } from './views.ts';

const traits = presets({ topic: 'rounds', step: 'engine', needsStore: true, reaches: 'rounds' });

const oneOrMany = z.union([
  roundView,
  z.object({ rounds: z.array(roundView), runs: z.array(runView).optional(), dry_run: z.boolean() }),
]);

const selection = z.strictObject({
  id: roundId.optional(),
  ...filter.shape,
  dry_run: toggle('List the rounds and change nothing'),
  /** Of the rounds and runs that match, only these: the ones that a person was shown. */
  only: z.array(z.string()).meta({ internal: true }).optional(),
});

const selectionText = (output: z.output<typeof oneOrMany>): string =>
  'id' in output
    ? roundText(output)
    : `${roundTable(output.rounds)}${(output.runs ?? []).map(({ id, state, name }) => `\nRun ${id} (${oneLine(name)}): ${state}`).join('')}${output.dry_run ? '\nA dry run: nothing was changed.' : ''}`;

const selecting = { positionals: ['id'], input: selection, output: oneOrMany, text: selectionText };

export const controlCommands = {
  cancel: defineCommand({
    summary: 'Stop a round, or all that match a filter.',
    example: 'surf cancel --label nightly',
    ...traits.idempotent,
    ...selecting,
    input: selection.extend({ id: anyId.optional() }),
  }),
  retry: defineCommand({
    summary: 'Queue again a round that was never sent.',
    example: 'surf retry --code rate_limited',
    // A repeat could meet the round after it has failed again. The same holds for `resend`.
    ...traits.once,
    ...selecting,
  }),
  recover: defineCommand({
    summary: "Look at a round's conversation again; never sends.",
    example: 'surf recover ID',
    ...traits.idempotent,
    ...selecting,
  }),
  resend: defineCommand({
    summary: 'Send a round whose delivery is unknown, on your word that the site does not have it.',
    example: 'surf resend ID',
    positionals: ['id'],
    ...traits.once,
    input: z.strictObject({ id: roundId }),
    output: roundView,
    text: roundText,
  }),
  delete: defineCommand({
    summary: 'Delete an ended round, panel or run, or all that match a filter. Output files stay.',
    example: 'surf delete --older-than 90d --dry-run',
    positionals: ['id'],
    ...traits.once,
    reaches: 'host',
    input: z.strictObject({
      id: anyId.optional(),
      thread: toggle('Delete the whole thread that this round or panel is in'),
      ...filter.shape,
      older_than: text('TIME', 'Only those that ended longer ago than this (90d)')
        .refine((given) => parseDuration(given) >= 0, `expected ${DURATION_FORMS}`)
        .optional(),
      dry_run: toggle('List them and delete nothing'),
    }),
    output: z.object({
      deleted: z.array(z.string()),
      /** The jobs that match, but are still needed. */
      kept: z.array(z.object({ id: z.string(), reason: z.string() })),
      dry_run: z.boolean(),
    }),
    text: ({ deleted, kept, dry_run }) =>
      [
        ...deleted,
        ...kept.map(({ id, reason }) => `Kept ${id}: ${reason}.`),
        dry_run ? `A dry run: ${deleted.length} would be deleted.` : `${deleted.length} deleted.`,
      ].join('\n'),
  }),
};
