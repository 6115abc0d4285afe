import { setTimeout as sleep } from 'node:timers/promises';
import type { StepEvent } from '../../machines/workflow/events.ts';
import { textOf } from '../../machines/workflow/escape.ts';
import type { Fields, Json } from '../../machines/workflow/plan.ts';
import type { Run, Task } from '../../machines/workflow/record.ts';
import { tasksOf } from '../../machines/workflow/state.ts';
import type { Services } from '../../src/commands/context.ts';
import { failureOf } from '../../src/contract/errors.ts';
import { contextFlagsIn } from '../../src/contract/prompt.ts';
import type { RoundView } from '../../src/contract/views.ts';
import { keys } from '../../src/store/keys.ts';
import { findRound } from '../../src/store/records.ts';
import { callCommandLine } from './command-line.ts';
import { callEngine } from './engine.ts';
import type { Setting } from './step.ts';

const RETRY_MS = 250;
const isPassing = (code: string): boolean => ['outcome_unknown', 'redis_unavailable'].includes(code);

/** The same for each queuing of one attempt, so that however often it is cut off there is one round. */
const keyOf = ({ id }: Run, { number, attempt }: Task): string => `${id}/${number}/${attempt}`;

/** A panel's rounds, and a round's continuation, have ids that begin as its own does. */
export const beginningOf = (child: string): string => child.replace(/^\w_/, '');

async function queuedUnder({ store }: Services, key: string): Promise<string | undefined> {
  const id = await store.get(keys.byKey(key));
  return id === null ? undefined : ((await findRound(store, id))?.round.request.panel?.id ?? id);
}

/** Returns the id of the round or panel. */
export async function queueRound(setting: Setting, run: Run, task: Task, tool: string, given: Fields): Promise<string> {
  const { services, sources } = setting;
  const input: Fields = { label: run.label ?? run.id, key: keyOf(run, task), ...given };
  // Its files may have changed since it was first queued, which would make it another round under the same key.
  const earlier = task.crashes && !given.key && !given.follow_up && (await queuedUnder(services, keyOf(run, task)));
  if (earlier) return earlier;
  // Neither is cut short by a cancel: the round must be known in order to be cancelled.
  if (contextFlagsIn(input).length === 0 && !input.input)
    return (await callEngine<RoundView>(services, tool, input, sources.plan)).id;
  const { prompt, ...flags } = input;
  const patient = { ...setting, signal: new AbortController().signal };
  const queued = await callCommandLine(patient, tool, { input: '-', ...flags, detach: true }, textOf(prompt));
  return (queued as unknown as RoundView).id;
}

/** Nothing, if the round has not ended. */
export async function lookAtRound(setting: Setting, { number, child }: Task): Promise<StepEvent | undefined> {
  const { services, signal } = setting;
  for (; !signal.aborted; await sleep(RETRY_MS)) {
    try {
      const {
        response = '',
        error,
        ...round
      } = await callEngine<RoundView>(services, 'result', { id: child }, {}, signal);
      if (!round.ended_at) return undefined;
      if (error) {
        const problem = { code: error.code, message: `${error.message} (${child})` };
        return {
          type: 'step.failed',
          number,
          of: child,
          problem,
          harm: round.sent === 'no' && round.state === 'failed' ? 'harmless' : 'failed',
        };
      }
      await callEngine(services, 'collected', { id: round.id }, {}, signal);
      return { type: 'step.finished', number, of: child, value: response, details: round as unknown as Json };
    } catch (error) {
      const { code, message } = failureOf(error);
      if (!isPassing(code) && !signal.aborted)
        return { type: 'step.failed', number, of: child, problem: { code, message }, harm: 'failed' };
    }
  }
  return undefined;
}

export async function cancelRounds(services: Services, run: Run): Promise<void> {
  const cancel = async (task: Task): Promise<void> => {
    const id = task.child ?? (await queuedUnder(services, keyOf(run, task)));
    if (!id) return;
    await callEngine(services, 'cancel', { id }).catch((error: unknown) => {
      if (isPassing(failureOf(error).code)) return cancel(task);
    });
  };
  await Promise.all(tasksOf(run).map(cancel));
}
