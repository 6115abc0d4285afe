import { assertEvent, assign, setup, transition } from 'xstate';
import { Draft, type Additions } from './draft.ts';
import type { Correction, StampedRunEvent } from './events.ts';
import { markOf, type Mark, type Problem, type Run, type Task } from './record.ts';
import { runHasEnded, type RunState } from './state.ts';
import { hasWorkNow, isHalted, isComplete, tasksOf } from './tasks.ts';
import { progress } from './apply-event.ts';

/** `additions` is null until an event has changed something. */
interface Context {
  run: Run;
  additions: Additions | null;
}

interface Args {
  context: Context;
  event: StampedRunEvent;
}

const update = (change: (now: Args) => Partial<Context>) =>
  assign<Context, StampedRunEvent, undefined, StampedRunEvent, never>(change);

const journalOnly = (marks: Mark[]): Additions => ({ values: '', areNeeded: false, marks });

/** The run with some of its tasks changed. */
function withTasks(run: Run, change: (task: Task) => Partial<Task> | undefined): Context {
  const marks: Mark[] = [];
  const strands = run.strands.map((branch) => {
    const changed = branch.task && change(branch.task);
    if (!changed) return branch;
    const task = { ...branch.task!, until: undefined, ...changed };
    marks.push(markOf(task));
    return { ...branch, task };
  });
  return { run: { ...run, strands }, additions: journalOnly(marks) };
}

/** Marks every task's outcome as unknown. A run that is between steps gets a placeholder task, so that it stops too. */
function withOutcomesUnknown(run: Run, problem: Problem, at: number): Context {
  const status = 'unknown';
  const [root, ...branches] = run.strands;
  const standIn: Task = { node: 0, number: run.taken + 1, status, attempt: 1, startedAt: at };
  const strands = tasksOf(run).length > 0 ? run.strands : [{ ...root!, task: standIn }, ...branches];
  return withTasks({ ...run, strands, taken: run.taken + 1 }, () => ({ status, problem }));
}

function withCorrection(run: Run, { plan, fingerprint, hasSecrets }: Correction): Run {
  return { ...run, correction: plan, fingerprint, owesTidying: run.owesTidying || hasSecrets };
}

/** A step that is `awaiting` is among these since a failed run takes no note of rounds that fail later. */
const decidable: Task['status'][] = ['asking', 'unknown', 'failed', 'awaiting'];

const runSetup = setup({
  types: { context: {} as Context, events: {} as StampedRunEvent, input: {} as Context },

  guards: {
    isComplete: ({ context: { run } }) => isComplete(run),
    hasWork: ({ context: { run } }) => hasWorkNow(run),
    isHalted: ({ context: { run } }) => isHalted(run),
    has: ({ context: { run } }, statuses: Task['status'][]) => tasksOf(run, ...statuses).length > 0,
    isBetweenSteps: ({ context: { run } }) => tasksOf(run, 'pausing').some(({ problem }) => !problem),
    isDecidable: ({ context: { run }, event }) => {
      assertEvent(event, 'resume');
      const { decisions, correction } = event;
      const waiting = tasksOf(run, ...decidable).map(({ number }) => number);
      return (decisions.length > 0 || !!correction) && decisions.every(({ number }) => waiting.includes(number));
    },
    owesTidying: ({ context: { run } }) => run.owesTidying,
  },

  actions: {
    progress: update(({ context: { run }, event }) => {
      assertEvent(event, ['woke', 'recovered', 'step.finished', 'step.failed', 'step.queued']);
      const draft = new Draft(run, event.sources, event.at);
      return progress(draft, event) ? { run: draft.run, additions: draft.additions } : {};
    }),
    decide: update(({ context: { run }, event }) => {
      assertEvent(event, 'resume');
      const { decisions, correction } = event;
      return withTasks(correction ? withCorrection(run, correction) : run, (task) => {
        const decided = decisions.find(({ number }) => number === task.number);
        // With no input a step is entered anew, and so the one that now stands in its place is taken.
        const input = correction?.replaced.includes(task.number) ? undefined : task.input;
        return decided && { ...decided, input, status: 'decided' };
      });
    }),
    cancel: update(({ context: { run } }) => ({
      run: { ...run, owesTidying: true },
      additions: journalOnly(tasksOf(run).map((task) => markOf(task, { status: 'cancelled' }))),
    })),
    doubt: update(({ context: { run }, event }) => {
      assertEvent(event, 'doubted');
      return withOutcomesUnknown(run, event.problem, event.at);
    }),
    conclude: update(({ context: { run, additions } }) => ({
      run: { ...run, output: run.strands[0]!.last },
      additions: { ...additions!, areNeeded: true },
    })),
    noteCleanedUp: update(({ context: { run } }) => ({
      run: { ...run, owesTidying: false },
      additions: journalOnly([]),
    })),
  },
});

const applyingEvent = { target: 'deciding', actions: 'progress' } as const;
const cancel = { target: 'cancelled', actions: 'cancel' } as const;
const resume = { guard: 'isDecidable', target: 'deciding', actions: 'decide' } as const;
const doubt = { target: 'needs_human', actions: 'doubt' } as const;
const tidied = { guard: 'owesTidying', actions: 'noteCleanedUp' } as const;

const unfinished = {
  on: {
    woke: applyingEvent,
    recovered: applyingEvent,
    'step.finished': applyingEvent,
    'step.failed': applyingEvent,
    'step.queued': applyingEvent,
    resume,
    cancel,
    doubted: doubt,
  },
} as const;

/** A run's state is its most urgent branch's. Its effects are its `running` tasks, each ending in one event. */
const workflowMachine = runSetup.createMachine({
  id: 'workflow',
  context: ({ input }) => input,
  initial: 'running',
  states: {
    deciding: {
      always: [
        { guard: 'isComplete', target: 'completed', actions: 'conclude' },
        { guard: 'hasWork', target: 'running' },
        { guard: 'isHalted', target: 'failed' },
        { guard: 'isBetweenSteps', target: 'running' },
        { guard: { type: 'has', params: ['asking', 'unknown'] }, target: 'needs_human' },
        { guard: { type: 'has', params: ['awaiting'] }, target: 'waiting' },
        { target: 'sleeping' },
      ],
    },
    running: unfinished,
    sleeping: unfinished,
    waiting: unfinished,
    needs_human: unfinished,
    failed: { on: { resume, cancel, doubted: doubt } },
    completed: { on: { tidied } },
    cancelled: { on: { tidied } },
  },
});

export interface RunReduction extends Additions {
  run: Run;
}

/** One transition of a run, or null if the event changes nothing. */
export function reduceRun(run: Run, event: StampedRunEvent): RunReduction | null {
  const before = workflowMachine.resolveState({ value: run.state, context: { run, additions: null } });
  const [{ value, context }] = transition(workflowMachine, before, event);
  if (!context.additions) return null;
  const state = value as RunState;
  const endedAt = runHasEnded(state) ? (state === run.state ? run.endedAt : event.at) : null;
  return { ...context.additions, run: { ...context.run, state, updatedAt: event.at, endedAt } };
}
