import { z } from 'zod';
import type { Plan } from '../../../machines/workflow/plan.ts';
import type { Secrets } from '../../../machines/workflow/secrets.ts';
import { defineCommand, presets } from '../define.ts';
import { callersId, choice, duration, inputPath, ms, repeated, stdinField, text, toggle } from '../fields.ts';
import { allowRef } from '../page/semantic.ts';
import type { Credential } from '../protocol.ts';
import { targetFields } from '../tabs/fields.ts';
import { startText } from './text.ts';
import { runView, scheduleView } from './views.ts';

const traits = presets({ topic: 'workflows', step: 'engine', needsStore: true, reaches: 'rounds' });
export const runTimeout = duration('Stop waiting after this long; the run goes on').optional();

const internalField = { internal: true };

/** A workflow that has been read and checked, with its arguments. */
export interface PreparedRun {
  plan: Omit<Plan, 'version' | 'settings' | 'session'>;
  secrets: Secrets;
  /** It is a playbook's write, which is made once for each set of arguments. */
  isWrite: boolean;
  /** For a correction, whose run has most of their values: the arguments that it declares. */
  declared?: { name: string; required?: boolean }[];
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
    .meta({ ...internalField, description: 'The arguments, by name' })
    .optional(),
  dry_run: toggle('Check it and list its steps, and run nothing'),
  on_error: choice(['stop', 'continue'], 'What a failed step does to the run').default('stop'),
  step_delay: ms('Rest this long between browser commands').default(100),
  auto_wait: z.boolean().default(true).describe('Do not wait for the page to settle after an action'),
  detach: toggle("Print the run's id and return at once"),
  key: text('KEY', 'Return the run that already has this key instead of starting another').max(200).optional(),
  again: toggle('Start a new run even if the same one is under way'),
  label: text('LABEL', 'A name to find the run by').max(200).optional(),
  timeout: runTimeout,
  ...runTarget,
  /** Where relative paths and the project's workflows are looked for. */
  folder: inputPath("The caller's folder", 'DIR').meta(internalField).optional(),
  prepared: z.unknown().meta(internalField).optional(),
  request_id: callersId.meta(internalField).optional(),
};

const started = runView.extend({ attached: z.boolean() });
const dryRunView = z.object({ dry_run: z.literal(true), name: z.string(), steps: z.array(z.string()) });

const definition = z
  .record(z.string(), z.unknown())
  .meta({ ...internalField, description: 'The workflow itself' })
  .optional();

/** The fields with which `resume` is given a corrected workflow. */
export const correctionFields = {
  file: inputPath('Go on with this corrected workflow, whose finished steps are unchanged; - is stdin')
    .meta({ short: 'f' })
    .optional(),
  workflow: text('WORKFLOW', 'The same, for a workflow that is given by its name or as a pipe').optional(),
  definition,
  arg: repeated('NAME=VALUE', "An argument of the corrected workflow, in place of the run's").optional(),
  args: runFields.args,
  prepared: runFields.prepared,
};
export type CorrectionInput = z.output<z.ZodObject<typeof correctionFields>> & { id: string; folder: string };

export const startCommands = {
  do: defineCommand({
    summary: 'Run a workflow: commands between pipes, a file, or one by its name.',
    example: `surf do 'go "https://example.com" | click e5 | screenshot'`,
    positionals: ['workflow'],
    ...traits.deduplicated,
    starts: 'run',
    step: { refused: 'Write a sub-workflow as { "workflow": NAME }.' },
    input: z.strictObject({
      workflow: text('WORKFLOW', 'Commands with | between them, a name from workflow.list, or a file').optional(),
      file: inputPath('Read the workflow from this JSON or YAML file; - is stdin').meta({ short: 'f' }).optional(),
      definition,
      stdin: stdinField,
      ...runFields,
      allow_semantic: toggle('Allow a semantic workflow, whose steps show the page to your model'),
      allow_write: toggle("Allow a semantic workflow's clicks, fills and checks"),
      allow_ref: allowRef.optional(),
      inputs_stdin: toggle("Read a semantic workflow's private inputs from stdin, as a JSON object").meta({
        isTerminalOnly: true,
      }),
      inputs: z
        .record(z.string(), z.unknown())
        .meta({ ...internalField, description: "A semantic workflow's private inputs, by name" })
        .optional(),
      cron: text('PATTERN', 'Do not run it now, but at these times, under the name that --label gives').optional(),
      timezone: text('ZONE', "The time zone of --cron; by default, this machine's").optional(),
    }),
    output: z.union([started, scheduleView, dryRunView]),
    text: startText,
  }),
  use: defineCommand({
    summary: "Run one of a playbook's operations.",
    example: 'surf use page read --json',
    positionals: ['playbook', 'op'],
    ...traits.deduplicated,
    starts: 'run',
    step: 'page',
    input: z.strictObject({
      playbook: text('NAME', 'A name from `surf playbook list`'),
      op: text('OP', 'One of its operations'),
      write: toggle('Allow an operation that changes something; it is done once for these arguments'),
      ...runFields,
      again: toggle('Do it even if it is under way or, being a write, has been done'),
    }),
    output: z.union([started, dryRunView]),
    text: startText,
  }),
};

export type RunInput = z.output<(typeof startCommands)['do' | 'use']['input']>;
export type PrepareRun = (
  input: RunInput | CorrectionInput,
  asker: { home: string; credential?: Credential },
  warn?: (message: string) => void,
) => Promise<PreparedRun & { rehearsal: z.infer<typeof dryRunView> }>;
