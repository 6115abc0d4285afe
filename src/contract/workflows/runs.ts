import { z } from 'zod';
import { MAX_ANSWER_CHARS } from '../../../machines/workflow/limits.ts';
import type { Plan } from '../../../machines/workflow/plan.ts';
import type { Secrets } from '../../../machines/workflow/secrets.ts';
import { runStates } from '../../../machines/workflow/state.ts';
import { stdinField } from '../rounds/context.ts';
import { internal, cursor, defineCommand, duration, inputPath, outputPath, text, toggle } from '../define.ts';
import { ms, targetFields, whole } from '../page/define.ts';
import { nodeView, runChange, runResult, runView, scheduleView, stepView } from './views.ts';
import { presets } from '../traits.ts';
import { noText, paragraphs, table } from '../text.ts';
import { changeText, runText, scheduleTable, startText, stepLine } from './text.ts';

const id = text('ID', "The run's id");
const timeout = duration('Stop waiting after this long; the run goes on').optional();
const hidden = { internal: true };

/** A workflow that has been read and checked, with its arguments. */
export interface Prepared {
  plan: Omit<Plan, 'version' | 'settings' | 'session'>;
  secrets: Secrets;
  /** It is a playbook's write, which is made once for each set of arguments. */
  isWrite: boolean;
}

const { tab_id, tab, session, window_id, profile } = targetFields;
export const runTarget = { tab_id, tab, session, window_id, profile };

const runFields = {
  arg: z
    .array(z.string().min(1))
    .meta({
      value: 'NAME=VALUE',
      description: 'An argument, for which --NAME VALUE will also do; may be repeated',
      gathers: true,
    })
    .optional(),
  args: z
    .record(z.string(), z.unknown())
    .meta({ ...hidden, description: 'The arguments, by name' })
    .optional(),
  dry_run: toggle('Check it and list its steps, and run nothing'),
  on_error: z
    .enum(['stop', 'continue'])
    .meta({ value: 'stop|continue', description: 'What a failed step does to the run' })
    .default('stop'),
  step_delay: ms('Rest this long between browser commands').default(100),
  auto_wait: z.boolean().default(true).describe('Do not wait for the page to settle after an action'),
  detach: toggle("Print the run's id and return at once"),
  key: text('KEY', 'Return the run that already has this key instead of starting another').max(200).optional(),
  again: toggle('Start a new run even if the same one is under way'),
  label: text('LABEL', 'A name to find the run by').max(200).optional(),
  timeout,
  ...runTarget,
  /** Where relative paths and the project's workflows are looked for. */
  folder: inputPath("The caller's folder", 'DIR').meta(hidden).optional(),
  prepared: z.unknown().meta(hidden).optional(),
  request_id: z
    .string()
    .regex(/^[a-z0-9]{8,40}$/)
    .meta(hidden)
    .optional(),
};

const started = runView.extend({ attached: z.boolean() });
const rehearsal = z.object({ dry_run: z.literal(true), name: z.string(), steps: z.array(z.string()) });

const traits = presets({ topic: 'workflows', step: 'engine', needsStore: true });

export const start = defineCommand({
  name: 'do',
  summary: 'Run a workflow: commands between pipes, a file, or one by its name.',
  example: `surf do 'go "https://example.com" | click e5 | screenshot'`,
  positionals: ['workflow'],
  ...traits.deduplicated,
  step: { refused: 'Write a sub-workflow as { "workflow": NAME }.' },
  input: z.strictObject({
    workflow: text('WORKFLOW', 'Commands with | between them, a name from workflow.list, or a file').optional(),
    file: inputPath('Read the workflow from this JSON or YAML file; - is stdin').meta({ short: 'f' }).optional(),
    definition: z
      .record(z.string(), z.unknown())
      .meta({ ...hidden, description: 'The workflow itself' })
      .optional(),
    stdin: stdinField,
    ...runFields,
    cron: text('PATTERN', 'Do not run it now, but at these times, under the name that --label gives').optional(),
    timezone: text('ZONE', "The time zone of --cron; by default, this machine's").optional(),
  }),
  output: z.union([started, scheduleView, rehearsal]),
  text: startText,
});

export const use = defineCommand({
  name: 'use',
  summary: "Run one of a playbook's operations.",
  example: 'surf use page read --json',
  positionals: ['playbook', 'op'],
  ...traits.deduplicated,
  step: 'page',
  input: z.strictObject({
    playbook: text('NAME', 'A name from `surf playbook list`'),
    op: text('OP', 'One of its operations'),
    write: toggle('Allow an operation that changes something; it is done once for these arguments'),
    ...runFields,
    again: toggle('Do it even if it is under way or, being a write, has been done'),
  }),
  output: z.union([started, rehearsal]),
  text: startText,
});

export type RunInput = z.output<typeof start.input> | z.output<typeof use.input>;
export type PrepareRun = (
  input: RunInput,
  home: string,
  warn?: (message: string) => void,
) => Promise<Prepared & { rehearsal: z.infer<typeof rehearsal> }>;

export const resume = defineCommand({
  name: 'resume',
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
    step: whole('N', 'The step that is meant; needed wherever it could be another').optional(),
    detach: toggle('Return at once, rather than wait for the run'),
    timeout,
  }),
  /** `revision` is that of the decision in the run's journal. */
  output: runView.extend({ revision: z.int() }),
  text: runText,
});

export const list = defineCommand({
  name: 'runs',
  summary: 'List workflow runs, newest first.',
  example: 'surf runs --state needs_human',
  ...traits.reads,
  input: z.strictObject({
    state: z
      .enum(runStates)
      .meta({ value: 'STATE', description: `Only these: ${runStates.join(', ')}` })
      .optional(),
    label: text('LABEL', 'Only runs with this label').optional(),
    limit: whole('N', 'List at most this many').min(1).max(10_000).default(50),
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
});

const inPlaceOf = (name: string) => ({
  name: `workflow.${name}`,
  summary: `What \`${name}\` does with a workflow run's id.`,
  ...traits.reads,
  ...internal,
});

export const status = defineCommand({
  ...inPlaceOf('status'),
  input: z.strictObject({ id }),
  output: runView,
  text: runText,
});

export const cancel = defineCommand({
  ...inPlaceOf('cancel'),
  effect: 'changes',
  input: z.strictObject({ id, dry_run: z.boolean().default(false) }),
  output: runView,
  text: runText,
});

export const result = defineCommand({
  ...inPlaceOf('result'),
  input: z.strictObject({
    id,
    wait: z.boolean().default(false),
    timeout,
    output: outputPath("Write the run's output to this file").optional(),
    patient: z.boolean().optional(),
    /** Tell of each step as it ends, from this revision on. */
    tell_from: z.int().min(0).optional(),
  }),
  output: runResult,
  update: runView.extend({ ended: z.array(stepView) }),
});

export const show = defineCommand({
  ...inPlaceOf('show'),
  input: z.strictObject({ id, node: z.int().optional(), number: z.int().optional() }),
  output: runResult.extend({
    args: z.record(z.string(), z.unknown()),
    nodes: z.array(nodeView),
    /** With `number`, that step; with `node`, its latest. */
    chosen: stepView.optional(),
  }),
  text: (output) => paragraphs(runText(output), output.steps?.map(stepLine).join('\n'), output.response),
});

export const watch = defineCommand({
  ...inPlaceOf('watch'),
  input: z.strictObject({ id }),
  output: z.object({}),
  update: runChange,
  text: noText,
  updateText: changeText,
});

export const schedules = defineCommand({
  name: 'workflow.schedules',
  summary: 'List the workflows that `do --cron` has scheduled.',
  example: 'surf workflow.schedules',
  ...traits.reads,
  input: z.strictObject({}),
  output: z.object({ schedules: z.array(scheduleView) }),
  text: (output) => (output.schedules.length > 0 ? scheduleTable(output.schedules) : 'No schedules.'),
});

export const unschedule = defineCommand({
  name: 'workflow.unschedule',
  summary: 'Remove a schedule. The runs that it has started go on.',
  example: 'surf workflow.unschedule nightly',
  positionals: ['name'],
  ...traits.once,
  input: z.strictObject({ name: text('NAME', 'A name from workflow.schedules') }),
  output: z.object({ name: z.string() }),
  text: ({ name }) => `Removed the schedule ${name}.`,
});
