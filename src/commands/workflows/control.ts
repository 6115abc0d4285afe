import { isDeepStrictEqual } from 'node:util';
import type { Decision, Run, Task } from '../../../machines/workflow/record.ts';
import { stoppedTasks } from '../../../machines/workflow/tasks.ts';
import { SurfError, wrongState } from '../../base/errors.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import { assertOwns } from '../../home/access/scope.ts';
import { controlRun, loadRun, readRunNodes } from '../../store/runs.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { wasNeverSent } from '../../engine/workflows/never-sent.ts';
import { RunReader, viewRun } from '../../engine/workflows/view.ts';

type ResumeInput = ParsedInputOf<'resume'>;

const misuse = (message: string, hint: string): SurfError => new SurfError('bad_usage', message, { hint });

/**
 * How to resume a step that has a round: rejoin it if it was recovered, and send again only if unsent or on `--retry`.
 */
async function decisionOnRound(call: Call, { id, retry }: ResumeInput, child: string, step: number): Promise<Decision> {
  const round = await call.run('status', { id: child }).catch(() => undefined);
  if (round && 'state' in round && round.state !== 'failed' && round.state !== 'cancelled') return 'rejoin';
  if (retry || (await wasNeverSent(call.store, child))) return 'retry';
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

/** The steps that a `resume` is for: the one named, or all failed ones, or the only one that it can mean. */
async function tasksToResume(call: Call, run: Run, { id, step }: ResumeInput, reader: RunReader): Promise<Task[]> {
  const stopped = stoppedTasks(run);
  if (stopped.length === 0)
    throw wrongState(id, `\`resume\` is for a run that has failed or needs a person. Run ${id} is ${run.state}.`);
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

/** Refuses to let a caller steer a run whose steps may do more than the caller may. */
function assertMayResume({ caller: { credential, policies = [] } }: Call, { plan }: RunReader): void {
  const missing = policies.find((own) => !plan?.policies?.some((its) => isDeepStrictEqual(its, own)));
  if (missing)
    throw new SurfError(
      'policy_denied',
      `The run was not started under the policy ${missing.source}, as that is now.`,
      {
        hint: 'Its steps would not obey it. Resume it without --policy, or start it again.',
      },
    );
  assertOwns(credential, plan?.credential, "Resuming somebody else's run");
}

const resume: Handler<'resume'> = async (asked, call) => {
  const { id, retry, skip, approve, reject, input } = asked;
  if ([retry, skip, approve, reject].filter(Boolean).length > 1 || (input !== undefined && (retry || skip)))
    throw misuse('Give only one of --retry, --skip, --approve, --reject and --input.', 'See: surf resume --help');
  let first: string | undefined;
  const { run, revision } = await controlRun(call.store, id, async (stored) => {
    const reader = await RunReader.of(call, stored);
    assertMayResume(call, reader);
    const tasks = await tasksToResume(call, stored, asked, reader);
    // Another caller's decision may have been committed first, and this one must not apply to the step after it.
    const numbers = tasks.map(({ number, attempt }) => `${number}.${attempt}`).join();
    if (numbers !== (first ??= numbers)) throw wrongState(id, `Run ${id} has moved on.`);
    const decide = async (task: Task) => ({
      number: task.number,
      decision: await decisionOn(task, asked, reader, call),
      answer: input,
    });
    return { type: 'resume', decisions: await Promise.all(tasks.map(decide)) };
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
