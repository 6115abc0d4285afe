import type { Run, Branch, Task } from './record.ts';
import { runHasEnded } from './state.ts';

type Work = Pick<Run, 'strands'>;

export function tasksOf({ strands }: Work, ...statuses: Task['status'][]): Task[] {
  return strands.flatMap(({ task }) => (task && (statuses.length === 0 || statuses.includes(task.status)) ? task : []));
}

/** The steps that only a person can move, in the order in which they began. */
export const stoppedTasks = (run: Work & Pick<Run, 'state'>): Task[] =>
  run.state === 'cancelled'
    ? []
    : tasksOf(run, 'failed', 'unknown', 'asking').toSorted((one, other) => one.number - other.number);

/** Whether a step has failed for good, after which no other starts. */
export const isHalted = (run: Work): boolean => tasksOf(run, 'failed').length > 0;

/** Whether the branch is between steps, rather than in one or waiting for its children. */
export const canMove = (run: Work, { id, task, frames }: Branch): boolean =>
  !task && frames.length > 0 && !run.strands.some(({ parent }) => parent === id);

export const isComplete = ({ strands }: Work): boolean => strands[0]!.frames.length === 0;

export function hasWorkNow(run: Work): boolean {
  if (tasksOf(run, 'running').length > 0) return true;
  return !isHalted(run) && (tasksOf(run, 'decided').length > 0 || run.strands.some((branch) => canMove(run, branch)));
}

/** When the runner is next needed: 0 for now, and null if only a round or a person can move the run. */
export function dueAt(run: Run): number | null {
  if (runHasEnded(run.state)) return run.owesTidying && run.state !== 'failed' ? 0 : null;
  if (hasWorkNow(run)) return 0;
  const times = tasksOf(run, 'pausing', 'sleeping', 'asking').flatMap(({ until }) => until ?? []);
  return times.length > 0 ? Math.min(...times) : null;
}
