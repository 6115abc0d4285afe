import { z } from 'zod';
import { roundActions } from '../../../machines/round/state.ts';
import { runStates } from '../../../machines/workflow/state.ts';
import { defineCommand, internal, presets } from '../define.ts';
import { noInput } from '../fields.ts';
import { filter } from './fields.ts';
import { roundView } from './views.ts';

const traits = presets({ topic: 'rounds', step: 'engine', needsStore: true, reaches: 'rounds' });

export const previewCommands = {
  'rounds.preview': defineCommand({
    summary: 'Sort the rounds that match a filter into those on which a decision can work, and the others.',
    ...traits.reads,
    ...internal,
    input: z.strictObject({ decision: z.enum(['retry', 'recover', 'cancel']), ...filter.shape }),
    output: z.object({
      /** Newest first. */
      rounds: z.array(roundView.pick({ id: true, title: true, state: true })),
      /** The workflow runs that a cancel would stop. */
      runs: z.array(z.object({ id: z.string(), name: z.string(), state: z.enum(runStates) })),
      /** The others, by reason. `instead` is what can work on all of a group. */
      left: z.array(z.object({ reason: z.string(), count: z.int(), instead: z.enum(roundActions).optional() })),
    }),
  }),
  'rounds.labels': defineCommand({
    summary: 'List the labels that stored rounds have.',
    ...traits.reads,
    ...internal,
    input: noInput,
    output: z.object({ labels: z.array(z.string()) }),
  }),
};
