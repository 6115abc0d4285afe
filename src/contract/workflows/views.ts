import { z } from 'zod';
import { runStates } from '../../../machines/workflow/state.ts';
import { failureView, jobFields, time } from '../views/job.ts';

export const stepView = z.object({
  /** Steps are numbered as they are taken. */
  number: z.int(),
  /** The index of its node in the workflow's plan. */
  node: z.int(),
  title: z.string(),
  status: z.enum([
    'pausing',
    'running',
    'sleeping',
    'awaiting',
    'asking',
    'unknown',
    'decided',
    'done',
    'skipped',
    'caught',
    'failed',
    'cancelled',
  ]),
  attempt: z.int(),
  started_at: time,
  /** When it came to this status. */
  at: time,
  until: time.optional(),
  /** The entry of the run's journal that has its end. */
  revision: z.int().optional(),
  /** The round or panel that it queued. */
  round_id: z.string().optional(),
  error: z.object({ code: z.string(), message: z.string() }).optional(),
  input: z.unknown().optional(),
  output: z.unknown().optional(),
});
export type StepView = z.infer<typeof stepView>;

export const runView = z.object({
  ...jobFields,
  id: z.string(),
  name: z.string(),
  state: z.enum(runStates),
  machine: z.string(),
  schedule: z.string().nullable(),
  /** The title of the step that it is at. */
  step: z.string(),
  steps_done: z.int(),
  /** The failed steps that `--on-error continue` passed over. */
  steps_failed: z.int(),
  /** The steps that are under way, or at which it has stopped. */
  current: z.array(stepView),
  /** The unfinished round that best explains the run's wait. If it needs a person, `error` says why. */
  awaited_round_id: z.string().optional(),
  /**
   * What each step that waits for a person needs, oldest first. `details.step` is its number. For a failed step,
   * `details.remedy` says what can work: `resume`, `resend` (which takes `retry`) or `correct` (the workflow).
   */
  decisions: z.array(failureView),
});
export type RunView = z.infer<typeof runView>;

export const runResult = runView.extend({
  /** Once it has completed: its output, and the same as text. */
  output: z.unknown().optional(),
  response: z.string().optional(),
  variables: z.record(z.string(), z.unknown()).optional(),
  /** The latest steps that have ended, oldest first. */
  steps: z.array(stepView).optional(),
});
export type RunResult = z.infer<typeof runResult>;

export const nodeView = z.object({
  title: z.string().nullable(),
  kind: z.string(),
  blocks: z.array(z.array(z.int())),
  as: z.string().optional(),
  /** How often the node has ended. `status` is that of its latest step. */
  times: z.int(),
  status: stepView.shape.status.optional(),
  /** For a loop or fan-out that is under way: the iterations begun, and how many there may be. */
  turn: z.tuple([z.int(), z.int()]).optional(),
});
export type NodeView = z.infer<typeof nodeView>;

export const runChange = z.object({
  id: z.string(),
  revision: z.int(),
  at: time,
  event: z.string(),
  state: z.enum(runStates),
  steps: z.array(stepView),
});
export type RunChange = z.infer<typeof runChange>;

/** A run has come to another state. */
export const runStateChange = runChange.omit({ steps: true });
export type RunStateChange = z.infer<typeof runStateChange>;

export const scheduleView = z.object({
  name: z.string(),
  workflow: z.string(),
  cron: z.string(),
  timezone: z.string(),
  paused: z.boolean(),
  next_at: time.nullable(),
});
export type ScheduleView = z.infer<typeof scheduleView>;
