import { textOf } from '../../../machines/workflow/escape.ts';
import type { Fields, Json, Plan } from '../../../machines/workflow/plan.ts';
import type { Mark, Ref, Run, Task } from '../../../machines/workflow/record.ts';
import { maskSecrets } from '../../../machines/workflow/secrets.ts';
import { stoppedTasks, tasksOf } from '../../../machines/workflow/tasks.ts';
import type { Bound } from '../../../machines/workflow/template.ts';
import { errors, failure, type ErrorCode, type Failure } from '../../base/errors.ts';
import { iso } from '../../base/time.ts';
import type { RunView, StepView } from '../../contract/workflows/views.ts';
import { RunFiles } from '../../store/run-files.ts';
import type { Services } from '../services.ts';

const KEPT_PLANS = 20;
/** Plans by run id. A plan never changes, and that of a watched run is needed several times a second. */
const plans = new Map<string, Plan>();

/** Reads what a run keeps in the home. On another machine there is nothing to read, and views go without it. */
export class RunReader {
  private constructor(
    private readonly files: RunFiles,
    readonly plan: Plan | undefined,
  ) {}

  static async of({ paths }: Services, { id }: Run): Promise<RunReader> {
    const files = new RunFiles(paths, id);
    const plan = plans.get(id) ?? (await files.plan().catch(() => undefined));
    if (plans.size >= KEPT_PLANS) plans.clear();
    if (plan) plans.set(id, plan);
    return new RunReader(files, plan);
  }

  /** Reads a value, with secrets masked. One that was stored only for display may not have survived a power cut. */
  bound(ref: Ref | null | undefined): Bound | undefined {
    try {
      return ref ? (maskSecrets(this.files.read(ref)) as unknown as Bound) : undefined;
    } catch {
      return undefined;
    }
  }

  clipped(ref: Ref | undefined, maxChars: number): Json | undefined {
    const value = this.bound(ref)?.value;
    return textOf(value).length > maxChars ? `${textOf(value).slice(0, maxChars).toWellFormed()}…` : value;
  }

  /** A step's view, with up to `maxChars` each of its input and output. */
  step(mark: Mark | Task, at: number, maxChars = 0): StepView {
    const { number, node, status, attempt, startedAt, until, child, problem, input } = mark;
    const known = this.plan?.nodes[node];
    return {
      number,
      node,
      title: known?.title ?? known?.kind ?? `step ${number}`,
      status,
      attempt,
      started_at: iso(startedAt),
      at: iso(at),
      until: until === undefined ? undefined : iso(until),
      round_id: child,
      error: problem && maskSecrets(problem),
      ...(maxChars > 0 && {
        input: this.clipped(input, maxChars),
        output: this.clipped((mark as Mark).output, maxChars),
      }),
    };
  }

  /** What a step that waits for a person wants, and its message. */
  question(task: Task): { wants: 'approval' | 'input'; message: string } {
    const [[wants, message] = ['input', 'It waits for a person.']] = Object.entries(
      (this.bound(task.input)?.value ?? {}) as Fields,
    );
    return { wants: wants as 'approval' | 'input', message: textOf(message) };
  }
}

function errorOf(run: Run, reader: RunReader): Failure | undefined {
  const { id, state, failures } = run;
  const details = { id };
  if (state === 'cancelled') return failure('cancelled', `Run ${id} was cancelled.`, { details });
  if (state === 'completed')
    return failures > 0 ? failure('steps_failed', `${failures} of its steps failed.`, { details }) : undefined;
  const task = stoppedTasks(run).find(({ status }) => state === (status === 'failed' ? 'failed' : 'needs_human'));
  return task && decisionNeededBy(run, task, reader);
}

/** What a stopped step needs of a person. */
function decisionNeededBy(run: Run, task: Task, reader: RunReader): Failure {
  const { title, error, number } = reader.step(task, run.updatedAt);
  const about = { details: { id: run.id, step: number, round_id: task.child, cause: error?.code } };
  if (task.status === 'asking') {
    const { wants, message } = reader.question(task);
    return failure(`${wants}_needed`, message, about);
  }
  if (task.status === 'unknown')
    return failure(
      'decision_needed',
      `Step ${number} (${title}) may or may not have taken effect: ${error?.message}`,
      about,
    );
  const code = Object.hasOwn(errors, error!.code) ? (error!.code as ErrorCode) : 'workflow_failed';
  const { hint } = failure(code === 'limit_exceeded' ? code : 'workflow_failed', '', about);
  return failure(code, `Step ${number} (${title}) failed: ${error!.message}`, { ...about, hint });
}

function waitingOf({ state }: Run, current: StepView[]): RunView['waiting'] {
  const [soonest] = current
    .filter(({ until }) => until)
    .toSorted((one, other) => one.until!.localeCompare(other.until!));
  const awaitedIds = current.flatMap(({ status, round_id }) => (status === 'awaiting' ? round_id! : []));
  if (state === 'waiting') return { code: 'round', message: `It waits for ${awaitedIds.join(', ')}.`, until: null };
  if (state !== 'sleeping' || !soonest) return null;
  return soonest.error
    ? {
        code: 'retry',
        message: `Step ${soonest.number} is tried again: ${soonest.error.message}`,
        until: soonest.until!,
      }
    : { code: 'sleep', message: 'It sleeps.', until: soonest.until! };
}

export function toRunView(run: Run, reader: RunReader): RunView {
  const { id, name, state, machine, label, key, schedule, endedAt } = run;
  const current = state === 'cancelled' ? [] : tasksOf(run).map((task) => reader.step(task, run.updatedAt));
  return {
    id,
    name,
    state,
    machine,
    label,
    key,
    asked_by: reader.plan?.askedBy,
    schedule,
    step: current[0]?.title ?? state,
    steps_done: run.done,
    steps_failed: run.failures,
    current,
    decisions: stoppedTasks(run).map((task) => decisionNeededBy(run, task, reader)),
    created_at: iso(run.createdAt),
    ended_at: endedAt === null ? null : iso(endedAt),
    waiting: waitingOf(run, current),
    error: errorOf(run, reader),
  };
}

export const viewRun = async (services: Services, run: Run): Promise<RunView> =>
  toRunView(run, await RunReader.of(services, run));
