import { z } from 'zod';
import { storedFileSchema } from '../../../machines/round/stored-files.ts';
import { defineCommand, internal, presets, withNames } from '../define.ts';
import { choice, inputPath, jobId, positiveNumber, text, wholeNumber } from '../fields.ts';
import { roundCommands } from '../rounds/index.ts';
import type { Traits } from '../traits.ts';
import { batchTable, batchText, rehearsalText, rowCount, rowTable } from './text.ts';
import { batchRehearsal, batchView, formatSchema, queuedBatch, rowStates, rowView } from './views.ts';

const traits = presets({ topic: 'rounds', step: 'engine', needsStore: true, reaches: 'rounds' });
const batchId = jobId('any', "The batch's id");

/** A command that `commandFor` chooses in place of a round's, whose input and traits it has. */
const inPlaceOf = <Input extends z.ZodObject>({
  name,
  input,
  effect,
  repeat,
}: Traits & { name: string; input: Input }) => ({
  ...traits.reads,
  ...internal,
  summary: `What \`${name}\` does with a batch.`,
  effect,
  repeat,
  input,
  output: batchView,
  text: batchText,
});

const { ask, status, result, cancel, retry } = roundCommands;

export const batchCommands = withNames({
  batches: defineCommand({
    summary: 'List batches, newest first.',
    example: 'surf batches',
    ...traits.reads,
    input: z.strictObject({ limit: positiveNumber('N', 'List at most this many').max(1000).default(20) }),
    output: z.object({ batches: z.array(batchView), more: z.boolean() }),
    text: ({ batches, more }) => `${batchTable(batches)}${more ? '\nThere are more: raise --limit' : ''}`,
  }),
  'batch.rows': defineCommand({
    summary: "List a batch's rows, with their rounds and answers.",
    example: 'surf batch.rows ID --state failed',
    positionals: ['id'],
    ...traits.reads,
    input: z.strictObject({
      id: batchId,
      state: choice(rowStates, `Only these: ${rowStates.join(', ')}`, 'STATE').optional(),
      code: text('CODE', 'Only those with this cause of failure').optional(),
      offset: wholeNumber('N', 'Pass over this many').default(0),
      limit: positiveNumber('N', 'List at most this many').max(10_000).default(50),
    }),
    output: z.object({ rows: z.array(rowView), total: z.int(), more: z.boolean() }),
    text: ({ rows, more }, { offset }) =>
      `${rowTable(rows)}${more ? `\nThere are more: add --offset ${offset + rows.length}` : ''}`,
  }),
  'batch.sheet': defineCommand({
    summary: "Give a batch's sheet, with the answers so far.",
    ...traits.reads,
    ...internal,
    input: z.strictObject({ id: batchId }),
    output: z.object({ name: z.string(), format: formatSchema, media_type: z.string(), base64: z.string() }),
  }),
  'batch.ask': defineCommand({
    ...inPlaceOf(ask),
    starts: 'rounds',
    input: ask.input.extend({
      /** The bytes of `batch`, which `stash` has taken. */
      batch_file: storedFileSchema.meta({ internal: true }).optional(),
      /** The packed context, which follows each row's prompt. */
      packed_context: z.string().meta({ internal: true }).optional(),
      /** Each `output` of a JSON Lines file: where the engine writes it, and the caller's own path for it. */
      line_outputs: z.array(z.string()).meta({ internal: true, path: 'out' }).optional(),
      line_output_names: z.array(z.string()).meta({ internal: true }).optional(),
      /** A remote client names an output that exists here too, so that the host has it as it now is. */
      existing_output: inputPath('The output').meta({ internal: true }).optional(),
    }),
    output: z.union([queuedBatch, batchRehearsal]),
    update: z.object({ queued: z.int(), total: z.int() }),
    text: (output) => ('dry_run' in output ? rehearsalText(output) : output.id),
  }),
  'batch.status': defineCommand(inPlaceOf(status)),
  'batch.result': defineCommand({ ...inPlaceOf(result), update: batchView }),
  'batch.cancel': defineCommand(inPlaceOf(cancel)),
  'batch.retry': defineCommand({
    ...inPlaceOf(retry),
    output: batchView.extend({ retried: z.int(), dry_run: z.boolean() }),
    text: (view) => `${batchText(view)}\n\n${rowCount(view.retried)} ${view.dry_run ? 'would be ' : ''}asked again.`,
  }),
});
