import { z } from 'zod';
import { MAX_ANSWER_CHARS } from '../../../machines/workflow/limits.ts';
import { runStates } from '../../../machines/workflow/state.ts';
import { defineCommand, internal, presets } from '../define.ts';
import { choice, cursor, jobId, noInput, outputPath, text, toggle, wholeNumber } from '../fields.ts';
import { noText, paragraphs, table } from '../text.ts';
import { runTimeout } from './start.ts';
import { changeText, runText, scheduleTable, stepLine } from './text.ts';
import { nodeView, runChange, runResult, runView, scheduleView, stepView } from './views.ts';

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
    }),
    text: ({ runs, next }) =>
      paragraphs(
        runs.length === 0
          ? 'No runs.'
          : table([
              ['ID', 'STATE', 'STEPS', 'CREATED', 'WORKFLOW', 'LABEL'],
              ...runs.map((one) => [
                one.id,
                one.state,
                String(one.steps_done),
                one.created_at,
                one.name,
                one.label ?? '',
              ]),
            ]),
        !!next && `There are more: add --before ${next}`,
      ),
  }),
  resume: defineCommand({
    summary: 'Let a stopped run go on: approve, answer, or decide about a step that failed or was cut off.',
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
    input: z.strictObject({ id, node: z.int().optional(), number: z.int().optional() }),
    output: runResult.extend({
      args: z.record(z.string(), z.unknown()),
      nodes: z.array(nodeView),
      /** With `number`, that step; with `node`, its latest. */
      chosen: stepView.optional(),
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
  'workflow.schedules': defineCommand({
    summary: 'List the workflows that `do --cron` has scheduled.',
    example: 'surf workflow.schedules',
    ...traits.reads,
    input: noInput,
    output: z.object({ schedules: z.array(scheduleView) }),
    text: (output) => (output.schedules.length > 0 ? scheduleTable(output.schedules) : 'No schedules.'),
  }),
  'workflow.unschedule': defineCommand({
    summary: 'Remove a schedule. The runs that it has started go on.',
    example: 'surf workflow.unschedule nightly',
    positionals: ['name'],
    ...traits.once,
    input: z.strictObject({ name: text('NAME', 'A name from workflow.schedules') }),
    output: z.object({ name: z.string() }),
    text: ({ name }) => `Removed the schedule ${name}.`,
  }),
};
