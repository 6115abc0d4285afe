import type { Decision, Run, Task } from '../../../machines/workflow/record.ts';
import { stoppedTasks, tasksOf } from '../../../machines/workflow/tasks.ts';
import { SurfError, wrongState } from '../../base/errors.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import { hasCorrection } from '../../contract/workflows/correction.ts';
import { findRound } from '../../store/records.ts';
import { controlRun, loadRun, readRunNodes } from '../../store/runs.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { assertMaySteer } from '../../engine/workflows/may-steer.ts';
import { standingOf, wasNeverSent } from '../../engine/workflows/never-sent.ts';
import { RunReader, viewRun } from '../../engine/workflows/view.ts';
import { fitCorrection, type Fitted } from './correction.ts';

type ResumeInput = ParsedInputOf<'resume'>;

const misuse = (message: string, hint: string): SurfError => new SurfError('bad_usage', message, { hint });

/**
 * How to resume a step that has a round: rejoin it if it was recovered, and send again only if unsent or on `--retry`.
 */
async function decisionOnRound(call: Call, { id, retry }: ResumeInput, child: string, step: number): Promise<Decision> {
  const standing = await standingOf(call.store, child);
  if (standing === 'alive') return 'rejoin';
  if (retry || standing === 'unsent') return 'retry';
  throw misuse(
    `The step's prompt may have reached the site, in ${child}.`,
    `Look again with \`surf recover ${child}\` and then resume, or send it anew: surf resume ${id} --retry --step ${step}`,
  );
}

async function decisionOn(task: Task, asked: ResumeInput, reader: RunReader, call: Call): Promise<Decision> {
  const { id, retry, skip, approve, reject, input } = asked;
  if (skip) return 'skip';
  if (task.status === 'asking') {
    if (reject) return 'reject';
    const { wants } = reader.question(task);
    if (!retry && (wants === 'approval' || input !== undefined)) return 'answer';
    throw misuse(
      `Step ${task.number} waits for ${wants}.`,
      `Give it with: surf resume ${id}${wants === 'input' ? ' --input TEXT' : ''} --step ${task.number}`,
    );
  }
  const isUndecided = task.status === 'unknown' && !retry && !task.child;
  if (approve || reject || input !== undefined || isUndecided) {
    const standing = task.status === 'unknown' ? 'may or may not have taken effect' : 'has failed';
    throw misuse(
      `Step ${task.number} ${standing}.`,
      `Pass over it with \`surf resume ${id} --skip --step ${task.number}\`, or take it again: surf resume ${id} --retry --step ${task.number}`,
    );
  }
  return task.child ? decisionOnRound(call, asked, task.child, task.number) : 'retry';
}

/** Whether the caller may have seen another question, which has lapsed or was answered in another branch. */
async function mayMeanAnother({ store }: Call, run: Run, task: Task, { plan }: RunReader): Promise<boolean> {
  const latestOf = await readRunNodes(store, run.id);
  const isInBranch = run.strands.some((strand) => strand.task === task && strand.parent !== null);
  return (plan?.nodes ?? []).some(
    (node, index) =>
      node.kind === 'person' && latestOf(index).times > 0 && (isInBranch || node.timeoutMs !== undefined),
  );
}

function assertStopped(run: Run): void {
  if (stoppedTasks(run).length === 0)
    throw wrongState(
      run.id,
      `\`resume\` is for a run that has failed or needs a person. Run ${run.id} is ${run.state}.`,
    );
}

/** The steps that a `resume` is for: the one named, or all failed ones, or the only one that it can mean. */
async function tasksToResume(call: Call, run: Run, { id, step }: ResumeInput, reader: RunReader): Promise<Task[]> {
  const stopped = stoppedTasks(run);
  const waiting = stopped.map((task) => `step ${task.number} (${reader.step(task, run.updatedAt).title})`).join(', ');
  const hint = `Read what is asked with \`surf status ${id}\`, and name the step with --step.`;
  if (step !== undefined) {
    const named = stopped.filter(({ number }) => number === step);
    if (named.length > 0) return named;
    throw wrongState(id, `Step ${step} does not wait for a decision. Waiting: ${waiting}.`, hint);
  }
  if (stopped.every(({ status }) => status === 'failed')) return stopped;
  if (stopped.length === 1 && !(await mayMeanAnother(call, run, stopped[0]!, reader))) return stopped;
  throw misuse(`It is not clear which step is meant. Waiting: ${waiting}.`, hint);
}

/** The steps of a failed run whose rounds have failed unsent since it stopped, as all of a fan-out's do after a typo. */
async function failedSince({ store }: Call, run: Run): Promise<Task[]> {
  const tasks = run.state === 'failed' ? tasksOf(run, 'awaiting') : [];
  const hasFailed = async ({ child }: Task): Promise<boolean> =>
    (await findRound(store, child!))?.round.step === 'failed' && wasNeverSent(store, child!);
  const verdicts = await Promise.all(tasks.map(hasFailed));
  return tasks.filter((_, index) => verdicts[index]);
}

/** How to go on from a step that may have been corrected. Only a changed prompt is sent without a person's word. */
async function decisionOnCorrected(task: Task, fitted: Fitted, asked: ResumeInput, reader: RunReader, call: Call) {
  if (!task.child) return decisionOn(task, asked, reader, call);
  const repeats = fitted.repeats(task);
  const decision = repeats ? await decisionOn(task, asked, reader, call) : 'retry';
  if (decision === 'rejoin' && repeats === 'another' && !asked.retry)
    throw misuse(
      `Step ${task.number} has sent its prompt in ${task.child}, and the corrected workflow would send it again.`,
      'Leave that step in its place, or add --retry.',
    );
  return repeats === 'itself' ? decision : 'retry';
}

const resume: Handler<'resume'> = async (asked, call) => {
  const { id, retry, skip, approve, reject, input } = asked;
  if ([retry, skip, approve, reject].filter(Boolean).length > 1 || (input !== undefined && (retry || skip)))
    throw misuse('Give only one of --retry, --skip, --approve, --reject and --input.', 'See: surf resume --help');
  let first: string | undefined;
  const { run, revision } = await controlRun(call.store, id, async (stored) => {
    const reader = await RunReader.of(call, stored);
    assertMaySteer(call.caller, reader.plan, 'run');
    assertStopped(stored);
    const isCorrected = hasCorrection(asked);
    // A correction is no answer: unless a flag decides something, it leaves every question open.
    const onlyCorrects =
      isCorrected && !(retry || skip || approve || reject) && input === undefined && asked.step === undefined;
    const tasks = onlyCorrects ? tasksOf(stored, 'failed') : await tasksToResume(call, stored, asked, reader);
    // Another caller's decision may have been committed first, and this one must not apply to the step after it.
    const numbers = tasks.map(({ number, attempt }) => `${number}.${attempt}`).join();
    if (numbers !== (first ??= numbers)) throw wrongState(id, `Run ${id} has moved on.`);
    const unsent = skip || (asked.step !== undefined && !isCorrected) ? [] : await failedSince(call, stored);
    const retaken = [...tasks.filter(({ status }) => status !== 'asking' && !skip), ...unsent];
    const fitted = isCorrected ? await fitCorrection(asked, stored, reader.plan, retaken, call) : undefined;
    const decide = async (task: Task) => ({
      number: task.number,
      decision: await (fitted && retaken.includes(task)
        ? decisionOnCorrected(task, fitted, asked, reader, call)
        : decisionOn(task, asked, reader, call)),
      answer: input,
    });
    const decisions = await Promise.all([...tasks, ...unsent].map(decide));
    return { type: 'resume', decisions, correction: await fitted?.save() };
  });
  return { ...(await viewRun(call, run)), revision };
};

const cancel: Handler<'workflow.cancel'> = async ({ id, dry_run }, call) => {
  const { run } = dry_run
    ? await loadRun(call.store, id)
    : await controlRun(call.store, id, () => ({ type: 'cancel' }));
  if (run.state === 'completed') throw wrongState(id, `\`cancel\` is for an unfinished run. Run ${id} is completed.`);
  return viewRun(call, run);
};

export const controlHandlers = { resume, 'workflow.cancel': cancel };
