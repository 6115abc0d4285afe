import type { Decision, Run, Task } from '../../../machines/workflow/record.ts';
import { runHasEnded, tasksOf } from '../../../machines/workflow/state.ts';
import { SurfError } from '../../contract/errors.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import type { Filter } from '../../contract/rounds.ts';
import type { RunView } from '../../contract/workflows/views.ts';
import { controlRun, listRuns, loadRun } from '../../store/runs.ts';
import type { Call, Handler } from '../context.ts';
import { wasNeverSent } from './unsent.ts';
import { Reader, viewRun } from './view.ts';

type Word = ParsedInputOf<'resume'>;

const misuse = (message: string, hint: string): SurfError => new SurfError('bad_usage', message, { hint });

/** The step's round may have been recovered since. If it failed after it was sent, only a person's word sends another. */
async function forRound(call: Call, { id, retry }: Word, child: string): Promise<Decision> {
  const round = await call.run('status', { id: child }).catch(() => undefined);
  if (round && 'state' in round && round.state !== 'failed' && round.state !== 'cancelled') return 'rejoin';
  if (retry || (await wasNeverSent(call.store, child))) return 'retry';
  throw misuse(
    `The step's prompt may have reached the site, in ${child}.`,
    `Look again with \`surf recover ${child}\` and then resume, or send it anew: surf resume ${id} --retry`,
  );
}

async function decisionOn(task: Task, word: Word, reader: Reader, call: Call): Promise<Decision> {
  const { id, retry, skip, approve, reject, input } = word;
  if (skip) return 'skip';
  if (task.status === 'asking') {
    if (reject) return 'reject';
    const { wants } = reader.question(task);
    if (!retry && (wants === 'approval' || input !== undefined)) return 'answer';
    throw misuse(
      `Step ${task.number} waits for ${wants}.`,
      `Give it with: surf resume ${id}${wants === 'input' ? ' --input TEXT' : ''}`,
    );
  }
  const isUndecided = task.status === 'unknown' && !retry && !task.child;
  if (approve || reject || input !== undefined || isUndecided) {
    const standing = task.status === 'unknown' ? 'may or may not have taken effect' : 'has failed';
    throw misuse(
      `Step ${task.number} ${standing}.`,
      `Pass over it with \`surf resume ${id} --skip\`, or take it again: surf resume ${id} --retry`,
    );
  }
  return task.child ? forRound(call, word, task.child) : 'retry';
}

/** Every failed step goes on together. Otherwise a word is about one step, and must leave no doubt which. */
function meant(run: Run, { id, step, retry, skip }: Word): Task[] {
  const stopped = run.state === 'cancelled' ? [] : tasksOf(run, 'failed', 'unknown', 'asking');
  if (stopped.length === 0)
    throw new SurfError(
      'wrong_state',
      `\`resume\` is for a run that has failed or needs a person. Run ${id} is ${run.state}.`,
      {
        details: { id },
      },
    );
  const likeliest = [tasksOf(run, 'failed'), retry || skip ? tasksOf(run, 'unknown') : tasksOf(run, 'asking'), stopped];
  const tasks =
    step === undefined ? likeliest.find((some) => some.length > 0)! : stopped.filter(({ number }) => number === step);
  if (tasks.length === 1 || tasks[0]?.status === 'failed') return tasks;
  const numbers = stopped.map(({ number }) => number);
  throw misuse(
    `The steps that wait are: ${numbers.join(', ')}.`,
    `Name one with --step. See them in: surf status ${id}`,
  );
}

export const resume: Handler<'resume'> = async (word, call) => {
  const { id, retry, skip, approve, reject, input } = word;
  if ([retry, skip, approve, reject].filter(Boolean).length > 1 || (input !== undefined && (retry || skip)))
    throw misuse('Give only one of --retry, --skip, --approve, --reject and --input.', 'See: surf resume --help');
  let first: string | undefined;
  const { run, revision } = await controlRun(call.store, id, async (stored) => {
    const reader = await Reader.of(call, stored);
    const tasks = meant(stored, word);
    // Another caller's word may have got in first, and ours was not about the step after that one.
    const numbers = tasks.map(({ number, attempt }) => `${number}.${attempt}`).join();
    if (numbers !== (first ??= numbers))
      throw new SurfError('wrong_state', `Run ${id} has moved on.`, { details: { id } });
    const decide = async (task: Task) => ({
      number: task.number,
      decision: await decisionOn(task, word, reader, call),
      answer: input,
    });
    return { type: 'resume', decisions: await Promise.all(tasks.map(decide)) };
  });
  return { ...(await viewRun(call, run)), revision };
};

export const cancel: Handler<'workflow.cancel'> = async ({ id, dry_run }, call) => {
  const { run } = dry_run
    ? await loadRun(call.store, id)
    : await controlRun(call.store, id, () => ({ type: 'cancel' }));
  if (run.state === 'completed')
    throw new SurfError('wrong_state', `\`cancel\` is for an unfinished run. Run ${id} is completed.`, {
      details: { id },
    });
  return viewRun(call, run);
};

/** The unfinished runs that a filter means. Only a label and a state can be a run's: any other criterion leaves none. */
export async function cancelRuns(call: Call, { label, state, ...others }: Filter, dryRun: boolean): Promise<RunView[]> {
  if (Object.values(others).some((value) => value !== undefined)) return [];
  const views: RunView[] = [];
  for (const { run } of await listRuns(call.store, { label, state })) {
    if (runHasEnded(run.state)) continue;
    const decided = dryRun ? run : (await controlRun(call.store, run.id, () => ({ type: 'cancel' }))).run;
    views.push(await viewRun(call, decided));
  }
  return views;
}
