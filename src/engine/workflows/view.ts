import { textOf } from '../../../machines/workflow/escape.ts';
import type { Fields, Json, Plan } from '../../../machines/workflow/plan.ts';
import type { Mark, Ref, Run, Task } from '../../../machines/workflow/record.ts';
import { maskSecrets } from '../../../machines/workflow/secrets.ts';
import { runHasEnded } from '../../../machines/workflow/state.ts';
import { stoppedTasks, tasksOf } from '../../../machines/workflow/tasks.ts';
import type { Bound } from '../../../machines/workflow/template.ts';
import { errors, type ErrorCode } from '../../base/error-codes.ts';
import { failure, type Failure } from '../../base/errors.ts';
import { iso } from '../../base/time.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import type { RunView, StepView } from '../../contract/workflows/views.ts';
import type { Store } from '../../store/connection.ts';
import { RunFiles } from '../../store/run-files.ts';
import { personNeeded } from '../rounds/view.ts';
import type { Services } from '../services.ts';
import { roundHoldingUp } from './awaited-rounds.ts';
import { standingOf } from './never-sent.ts';

const KEPT_PLANS = 20;
/** Plans by run id and correction. A plan never changes, and that of a watched run is needed several times a second. */
const plans = new Map<string, Plan>();

/** Reads what a run keeps in the home. On another machine there is nothing to read, and views go without it. */
export class RunReader {
  private constructor(
    private readonly files: RunFiles,
    readonly plan: Plan | undefined,
  ) {}

  static async of({ paths }: Services, { id, correction }: Run): Promise<RunReader> {
    const files = new RunFiles(paths, id);
    const key = `${id} ${correction}`;
    const plan = plans.get(key) ?? (await files.plan(correction).catch(() => undefined));
    if (plans.size >= KEPT_PLANS) plans.clear();
    if (plan) plans.set(key, plan);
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

function errorOf({ id, state, failures }: Run, stopped: Task[], decisions: Failure[]): Failure | undefined {
  const details = { id };
  if (state === 'cancelled') return failure('cancelled', `Run ${id} was cancelled.`, { details });
  if (state === 'completed')
    return failures > 0 ? failure('steps_failed', `${failures} of its steps failed.`, { details }) : undefined;
  return decisions[stopped.findIndex(({ status }) => state === (status === 'failed' ? 'failed' : 'needs_human'))];
}

/** What can get a run past a failed step, other than skipping it. */
async function remedyFor(store: Store, { node, child, problem }: Task, { plan }: RunReader) {
  if (child) return (await standingOf(store, child)) === 'sent' ? 'resend' : 'resume';
  // The run's values do not change, so what has failed on them alone would fail again.
  const kind = plan?.nodes[node]?.kind;
  const isCertain = kind === 'command' ? ['bad_value', 'bad_usage'].includes(problem!.code) : kind && kind !== 'person';
  return isCertain ? 'correct' : 'resume';
}

function hintFor(remedy: string | undefined, id: string, { number, child, problem }: Task): string | undefined {
  const skip = `surf resume ${id} --skip --step ${number}`;
  if (remedy === 'correct' && problem?.code !== 'limit_exceeded')
    return `Correct the workflow and run \`surf resume ${id} --file FILE\`, or pass over the step: ${skip}`;
  if (remedy !== 'resend') return undefined;
  return `Its prompt may have reached the site: see \`surf status ${child}\`. Ask again with \`surf resume ${id} --retry --step ${number}\`, or pass over the step: ${skip}`;
}

/** What a stopped step needs of a person. */
async function decisionNeededBy(store: Store, run: Run, task: Task, reader: RunReader): Promise<Failure> {
  const { title, error, number, until } = reader.step(task, run.updatedAt);
  const about = { details: { id: run.id, step: number, round_id: task.child, cause: error?.code } };
  if (task.status === 'asking') {
    const { wants, message } = reader.question(task);
    return failure(`${wants}_needed`, message, { details: { ...about.details, until } });
  }
  const remedy = task.status === 'failed' || task.child ? await remedyFor(store, task, reader) : undefined;
  const details = { ...about.details, remedy };
  if (task.status === 'unknown')
    return failure('decision_needed', `Step ${number} (${title}) may or may not have taken effect: ${error?.message}`, {
      details,
    });
  const code = Object.hasOwn(errors, error!.code) ? (error!.code as ErrorCode) : 'workflow_failed';
  const { hint } = failure(code === 'limit_exceeded' ? code : 'workflow_failed', '', {
    details,
    hint: hintFor(remedy, run.id, task),
  });
  return failure(code, `Step ${number} (${title}) failed: ${error!.message}`, { details, hint });
}

function waitingOf({ state }: Run, current: StepView[], round: RoundView | undefined): RunView['waiting'] {
  const [soonest] = current
    .filter(({ until }) => until)
    .toSorted((one, other) => one.until!.localeCompare(other.until!));
  const awaitedIds = current.flatMap(({ status, round_id }) => (status === 'awaiting' ? round_id! : []));
  if (state === 'waiting') {
    const { message = '', until = null } = round?.waiting ?? {};
    return { code: 'round', message: `It waits for ${awaitedIds.join(', ')}. ${message}`.trim(), until };
  }
  if (state !== 'sleeping' || !soonest) return null;
  return soonest.error
    ? {
        code: 'retry',
        message: `Step ${soonest.number} is tried again: ${soonest.error.message}`,
        until: soonest.until!,
      }
    : { code: 'sleep', message: 'It sleeps.', until: soonest.until! };
}

export async function viewRun(services: Services, run: Run, known?: RunReader): Promise<RunView> {
  const { store } = services;
  const reader = known ?? (await RunReader.of(services, run));
  const { id, name, state, machine, label, key, schedule, endedAt } = run;
  const current = state === 'cancelled' ? [] : tasksOf(run).map((task) => reader.step(task, run.updatedAt));
  const stopped = stoppedTasks(run);
  const decisions = await Promise.all(stopped.map((task) => decisionNeededBy(store, run, task, reader)));
  const awaited = runHasEnded(state) ? [] : tasksOf(run, 'awaiting').map(({ child }) => child!);
  const round = await roundHoldingUp(store, awaited);
  const trouble = state === 'waiting' && round ? personNeeded(round) : undefined;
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
    awaited_round_id: round?.id,
    decisions,
    created_at: iso(run.createdAt),
    ended_at: endedAt === null ? null : iso(endedAt),
    waiting: waitingOf(run, current, round),
    error: trouble ?? errorOf(run, stopped, decisions),
  };
}
