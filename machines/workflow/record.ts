import { z } from 'zod';
import { RUN_VERSION } from './plan.ts';
import { runStates } from './state.ts';

/** Where a value is in the run's file of values: its offset and its length, in bytes. */
const refSchema = z.tuple([z.int(), z.int()]);
export type Ref = z.infer<typeof refSchema>;

const problemSchema = z.object({ code: z.string(), message: z.string() });
export type Problem = z.infer<typeof problemSchema>;

const decisions = ['retry', 'rejoin', 'skip', 'answer', 'reject'] as const;
export type Decision = (typeof decisions)[number];

/** One execution of one step. */
const taskSchema = z.object({
  node: z.int(),
  /** Steps are numbered as they are taken. */
  number: z.int(),
  /**
   * `pausing`: between two steps, or before another attempt. `running`: it may have begun, so this is committed first.
   * `awaiting`: its round is queued. `asking`: for a person. `unknown`: cut off, and not safe to repeat.
   * `decided`: a person has spoken, and the runner has yet to act on it.
   */
  status: z.enum(['pausing', 'running', 'sleeping', 'awaiting', 'asking', 'unknown', 'failed', 'decided']),
  attempt: z.int(),
  crashes: z.int().optional(),
  startedAt: z.number(),
  until: z.number().optional(),
  input: refSchema.optional(),
  /** The round or panel that it queued. */
  child: z.string().optional(),
  problem: problemSchema.optional(),
  decision: z.enum(decisions).optional(),
  answer: z.string().optional(),
});
export type Task = z.infer<typeof taskSchema>;

/** A task as the journal has it. */
export type Mark = Omit<Task, 'status' | 'answer'> & {
  status: Task['status'] | 'done' | 'skipped' | 'caught' | 'cancelled';
  output?: Ref;
};

export function markOf(task: Task, change: Partial<Mark> = {}): Mark {
  const { answer: _, ...kept } = task;
  return { ...kept, ...change };
}

/** A stack frame: a branch's position in one block of steps. */
const frameSchema = z.object({
  node: z.int(),
  block: z.int(),
  at: z.int(),
  /** The number of the iteration or branch. In a fan-out, that of the next one to start. */
  turn: z.int(),
  count: z.int().optional(),
  list: refSchema.optional(),
  /** The last of the collected values, each of which names the one before. */
  gathered: refSchema.optional(),
  /** Only a workflow and a branch have variables of their own. */
  vars: z.record(z.string(), refSchema).optional(),
  /** The node's blocks run as child branches. */
  fansOut: z.boolean().optional(),
  /** A branch's failure, on its way to a `try` outside. */
  rising: problemSchema.optional(),
});
export type Frame = z.infer<typeof frameSchema>;

/** A branch is one line of execution: the run's root, or a parallel child. The record stores them as `strands`. */
const branchSchema = z.object({
  id: z.int(),
  parent: z.int().nullable(),
  frames: z.array(frameSchema),
  task: taskSchema.nullable(),
  /** The value of the branch's latest step. */
  last: refSchema.nullable(),
  /** The tab that the branch is working in, once a step has named one. */
  tabId: z.int().nullable(),
  /** The step delay: no browser command starts before this. */
  restsUntil: z.number(),
});
export type Branch = z.infer<typeof branchSchema>;

/** A run's record. Its size depends on the definition's depth and names, never on how many steps have run. */
export const runSchema = z.object({
  version: z.literal(RUN_VERSION),
  id: z.string(),
  /** The machine that has the run's plan and values, and executes it. */
  machine: z.string(),
  name: z.string(),
  label: z.string().nullable(),
  key: z.string().nullable(),
  fingerprint: z.string(),
  schedule: z.string().nullable(),
  /** The name of the plan that has taken the place of the first, if the workflow has been corrected. */
  correction: z.string().regex(/^\w+$/).optional(),
  state: z.enum(runStates),
  strands: z.array(branchSchema),
  strandsMade: z.int(),
  taken: z.int(),
  /** How many nodes have been entered. Unlike `taken`, it counts conditions and loops, which are not tasks. */
  entered: z.int(),
  done: z.int(),
  /** Steps that failed and were passed over because the whole run was told to continue. */
  failures: z.int(),
  /** The committed length of the run's file of values. Whatever lies beyond was never committed. */
  valueBytes: z.int(),
  /** The value and the top-level variables of a completed run. */
  output: refSchema.nullable(),
  variables: z.record(z.string(), refSchema),
  /** The run's secrets have yet to be removed, or its rounds to be cancelled. */
  owesTidying: z.boolean(),
  createdAt: z.number(),
  updatedAt: z.number(),
  endedAt: z.number().nullable(),
});
export type Run = z.infer<typeof runSchema>;

export type RunRequest = Pick<Run, 'machine' | 'name' | 'label' | 'key' | 'fingerprint' | 'schedule'>;

export function newRun(id: string, request: RunRequest, hasSecrets: boolean, at: number): Run {
  const frames = [{ node: 0, block: 0, at: 0, turn: 0, vars: {} }];
  return {
    version: RUN_VERSION,
    id,
    ...request,
    state: 'running',
    strands: [{ id: 0, parent: null, frames, task: null, last: null, tabId: null, restsUntil: 0 }],
    strandsMade: 1,
    taken: 0,
    entered: 0,
    done: 0,
    failures: 0,
    valueBytes: 0,
    output: null,
    variables: {},
    owesTidying: hasSecrets,
    createdAt: at,
    updatedAt: at,
    endedAt: null,
  };
}
