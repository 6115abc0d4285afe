import { z } from 'zod';
import { MAX_ANSWER_CHARS } from '../../../machines/workflow/limits.ts';
import { runStates } from '../../../machines/workflow/state.ts';
import { defineCommand, internal, presets } from '../define.ts';
import { choice, cursor, jobId, outputPath, text, toggle, wholeNumber } from '../fields.ts';
import { noText, oneLine, paragraphs, table } from '../text.ts';
import { timeText } from '../times.ts';
import { correctionFields, runTimeout } from './start.ts';
import { changeText, runText, shownStateOf, stepLine } from './text.ts';
import { nodeView, runChange, runResult, runView, stepView } from './views.ts';

const traits = presets({ topic: 'workflows', step: 'engine', needsStore: true, reaches: 'rounds' });

const id = jobId('run', "The run's id");

const inPlaceOf = (name: string) => ({
  summary: `What \`${name}\` does with a workflow run's id.`,
  ...traits.reads,
  ...internal,
});

export const runCommands = {
  runs: defineCommand({
    summary: 'List workflow runs, newest first.',
    example: 'surf runs --state needs_human',
    ...traits.reads,
    input: z.strictObject({
      state: choice(runStates, `Only these: ${runStates.join(', ')}`, 'STATE').optional(),
      label: text('LABEL', 'Only runs with this label').optional(),
      limit: wholeNumber('N', 'List at most this many').min(1).max(10_000).default(50),
      before: cursor(),
    }),
    output: z.object({
      runs: z.array(runView),
      more: z.boolean(),
      next: z.string().nullable(),
      counts: z.record(z.string(), z.int()),
      held_up: z.array(runView).describe('The `waiting` runs whose round needs a person'),
    }),
    text: ({ runs, next, held_up }) =>
      paragraphs(
        runs.length === 0
          ? 'No runs.'
          : table([
              ['ID', 'STATE', 'STEPS', 'CREATED', 'WORKFLOW', 'LABEL'],
              ...runs.map((one) => [
                one.id,
                shownStateOf(one),
                String(one.steps_done),
                timeText(one.created_at),
                one.name,
                one.label ?? '',
              ]),
            ]),
        held_up.map(({ id, error }) => `Run ${id} waits for a person: ${oneLine(error!.message)}`).join('\n'),
        !!next && `There are more: add --before ${next}`,
      ),
  }),
  resume: defineCommand({
    summary: 'Let a stopped run go on: approve, answer, correct its workflow, or decide about a step.',
    example: 'surf resume ID --retry',
    positionals: ['id'],
    ...traits.once,
    input: z.strictObject({
      id,
      retry: toggle('Take the step again, on your word that it did not take effect'),
      skip: toggle('Go on without the step'),
      approve: toggle('Give the approval that it waits for, which is also what no flag does'),
      reject: toggle('Refuse what it asks for, which fails that step'),
      input: text('TEXT', 'The answer that it waits for; - is stdin')
        .max(MAX_ANSWER_CHARS)
        .meta({ fromStdin: true })
        .optional(),
      step: wholeNumber('N', 'The step that is meant; needed wherever it could be another').optional(),
      ...correctionFields,
      detach: toggle('Return at once, rather than wait for the run'),
      timeout: runTimeout,
    }),
    /** `revision` is that of the decision in the run's journal. */
    output: runView.extend({ revision: z.int() }),
    text: runText,
  }),
  'workflow.status': defineCommand({
    ...inPlaceOf('status'),
    input: z.strictObject({ id }),
    output: runView,
    text: runText,
  }),
  'workflow.result': defineCommand({
    ...inPlaceOf('result'),
    input: z.strictObject({
      id,
      wait: z.boolean().default(false),
      timeout: runTimeout,
      output: outputPath("Write the run's output to this file").optional(),
      patient: z.boolean().optional(),
      /** Report each step as it ends, from this revision on. */
      tell_from: z.int().min(0).optional(),
    }),
    output: runResult,
    update: runView.extend({ ended: z.array(stepView) }),
  }),
  'workflow.show': defineCommand({
    ...inPlaceOf('show'),
    input: z.strictObject({
      id,
      node: z.int().optional(),
      number: z.int().optional(),
      /** The `revision` of the step with that number, without which only the listed steps are searched. */
      revision: z.int().min(1).optional(),
      /** List the steps that ended before this revision: an earlier reply's `earlier`. */
      before: z.int().min(1).optional(),
    }),
    output: runResult.extend({
      args: z.record(z.string(), z.unknown()),
      nodes: z.array(nodeView),
      /** With `number`, that step; with `node`, its latest. */
      chosen: stepView.optional(),
      /** If steps ended before those that are listed, the `before` that lists them. */
      earlier: z.int().nullable(),
    }),
    text: (output) => paragraphs(runText(output), output.steps?.map(stepLine).join('\n'), output.response),
  }),
  'workflow.watch': defineCommand({
    ...inPlaceOf('watch'),
    input: z.strictObject({ id }),
    output: z.object({}),
    update: runChange,
    text: noText,
    updateText: changeText,
  }),
  'workflow.cancel': defineCommand({
    ...inPlaceOf('cancel'),
    effect: 'changes',
    input: z.strictObject({ id, dry_run: z.boolean().default(false) }),
    output: runView,
    text: runText,
  }),
};
