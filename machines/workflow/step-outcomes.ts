import type { Draft } from './draft.ts';
import { StepFault } from './plan.ts';
import type { Frame, Problem, Ref, Branch, Task } from './record.ts';
import { framesAround } from './scope.ts';

const MAX_MESSAGE_CHARS = 2000;
/** The errors that mean that a condition could not be checked, rather than that it is false. */
const NOT_AN_ANSWER = /^(bad_|limit_|crash_loop|tab_|browser_|unknown_|engine_|redis_|internal)/;

export const frameOf = (branch: Branch): Frame => branch.frames.at(-1)!;

export function problemOf(error: unknown): Problem {
  if (!(error instanceof StepFault)) throw error;
  return { code: error.code, message: error.message };
}

export function newTask(draft: Draft, branch: Branch, node: number): Task {
  const number = ++draft.run.taken;
  return (branch.task = { node, number, status: 'running', attempt: 1, startedAt: draft.at });
}

/** Moves the branch past its current step, with this as the step's value. */
export function advancePast(draft: Draft, branch: Branch, value?: Ref): void {
  const node = draft.nodeOf(branch.task!);
  branch.task = null;
  frameOf(branch).at++;
  if (!value) return;
  draft.bind(branch, node.as, value);
  if (node.kind !== 'command' || !node.isProbe) branch.last = value;
}

export function finish(draft: Draft, branch: Branch, output?: Ref): void {
  draft.mark(branch.task!, { status: 'done', until: undefined, decision: undefined, problem: undefined, output });
  draft.run.done++;
  advancePast(draft, branch, output);
}

const isTrying = (draft: Draft, frame: Frame): boolean => draft.nodeOf(frame).kind === 'try' && frame.block === 0;

/** Jumps to the nearest `catch`. A child branch that has none ends, and leaves the problem with its parent. */
export function raise(draft: Draft, branch: Branch, problem: Problem): void {
  const depth = branch.frames.findLastIndex((frame) => isTrying(draft, frame));
  branch.task = null;
  if (depth < 0) {
    frameOf(draft.run.strands.find(({ id }) => id === branch.parent)!).rising ??= problem;
    draft.run.strands = draft.run.strands.filter((other) => other !== branch);
    return;
  }
  branch.frames.length = depth + 1;
  Object.assign(frameOf(branch), { block: 1, at: 0 });
  draft.bind(branch, 'error', draft.note({ value: { ...problem } }));
}

/** Handles a step that has failed and has no automatic retry left. */
export function fail(draft: Draft, branch: Branch, { code, message }: Problem): void {
  const task = branch.task!;
  const node = draft.nodeOf(task);
  const problem = { code, message: message.slice(0, MAX_MESSAGE_CHARS) };
  const isNo = node.kind === 'command' && node.isProbe && !NOT_AN_ANSWER.test(code);
  const isTolerated = isNo || node.onError === 'continue';
  if (!isTolerated && framesAround(draft.run, branch).some((frame) => isTrying(draft, frame))) {
    draft.mark(task, { status: 'caught', problem });
    return raise(draft, branch, problem);
  }
  // Going on past one of the plan's own steps, or past a limit, could only repeat the fault.
  const mayGoOn = node.kind === 'command' && code !== 'limit_exceeded';
  if (!isTolerated && !(mayGoOn && (node.onError ?? draft.plan.onError) === 'continue'))
    return draft.update(task, { status: 'failed', problem });
  if (!isTolerated) draft.run.failures++;
  draft.mark(task, { status: isTolerated ? 'caught' : 'failed', problem });
  advancePast(draft, branch, draft.note({ value: null, details: { error: problem } }));
}
