import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { StepEvent } from '../../machines/workflow/events.ts';
import { textOf } from '../../machines/workflow/escape.ts';
import { isOwnVerb, type Fields, type Json } from '../../machines/workflow/plan.ts';
import type { Run, Task } from '../../machines/workflow/record.ts';
import { tasksOf } from '../../machines/workflow/tasks.ts';
import type { Services } from '../../src/engine/services.ts';
import { wasNeverSent } from '../../src/engine/workflows/never-sent.ts';
import { failureOf, messageOf, SurfError } from '../../src/base/errors.ts';
import { contextFlagsIn } from '../../src/contract/rounds/prompt.ts';
import type { RoundView } from '../../src/contract/rounds/views.ts';
import { followPointer } from '../../src/store/archive-read.ts';
import { keys } from '../../src/store/keys.ts';
import { findRound } from '../../src/store/records.ts';
import { callCommandLine } from './command-line.ts';
import { callEngine } from './engine.ts';
import type { StepContext } from './step.ts';

const RETRY_MS = 250;
const isPassing = (code: string): boolean => ['outcome_unknown', 'redis_unavailable'].includes(code);

/** The same for each queuing of one attempt, so that however often it is cut off there is one round. */
const keyOf = ({ id }: Run, { number, attempt }: Task): string => `${id}/${number}/${attempt}`;

/** A panel's rounds, and a round's continuation, have ids that begin as its own does. */
export const beginningOf = (child: string): string => child.replace(/^\w_/, '');

async function queuedUnder({ store }: Services, key: string): Promise<string | undefined> {
  const id = await followPointer(store, keys.byKey(key));
  return id === null ? undefined : ((await findRound(store, id))?.round.request.panel?.id ?? id);
}

/** It is not cut short by a cancel: the round must be known in order to be cancelled. */
async function dispatch(
  context: StepContext,
  tool: string,
  given: Fields,
  label: string,
  key: string,
): Promise<string> {
  if (given.context_text === '') throw new SurfError('bad_value', 'The context is empty, so nothing was sent.');
  const patient = { ...context, signal: new AbortController().signal };
  if (!isOwnVerb(tool)) {
    const queued = await callCommandLine(patient, tool, given, { key });
    if (await queuedUnder(context.services, key)) return (queued as unknown as RoundView).id;
    throw new SurfError('bad_usage', `${tool} queued no round.`);
  }
  const input: Fields = { label, key, ...given };
  if (contextFlagsIn(input).length === 0 && !input.input)
    return (await callEngine<RoundView>(context.services, tool, input, context.sources.plan)).id;
  // The prompt may be too long for an argument, so it goes in a file.
  const { prompt, ...flags } = input;
  const folder = await mkdtemp(join(tmpdir(), 'surf-step-'));
  await using _ = { [Symbol.asyncDispose]: () => rm(folder, { recursive: true, force: true }) };
  await writeFile(join(folder, 'prompt'), textOf(prompt));
  const queued = await callCommandLine(patient, tool, { input: join(folder, 'prompt'), ...flags, detach: true });
  return (queued as unknown as RoundView).id;
}

/** Returns the id of the round or panel. */
export async function queueRound(
  context: StepContext,
  run: Run,
  task: Task,
  tool: string,
  given: Fields,
): Promise<string> {
  const key = keyOf(run, task);
  // Its files may have changed since it was first queued, which would make it another round under the same key.
  const earlier = !given.follow_up && (await queuedUnder(context.services, key));
  if (earlier) return earlier;
  try {
    return await dispatch(context, tool, given, run.label ?? run.id, key);
  } catch (error) {
    // A plain failure would let the next attempt send, under a new key, what this one has queued.
    throw (await queuedUnder(context.services, key)) ? new SurfError('outcome_unknown', messageOf(error)) : error;
  }
}

/** Nothing, if the round has not ended. */
export async function lookAtRound(context: StepContext, { number, child }: Task): Promise<StepEvent | undefined> {
  const { services, signal } = context;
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
        const isHarmless = round.state === 'failed' && (await wasNeverSent(services.store, child!));
        return { type: 'step.failed', number, of: child, problem, harm: isHarmless ? 'harmless' : 'failed' };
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
  const cancel = (id: string): Promise<unknown> =>
    callEngine(services, 'cancel', { id }).catch((error: unknown) => isPassing(failureOf(error).code) && cancel(id));
  for (const task of tasksOf(run)) {
    const id = task.child ?? (await queuedUnder(services, keyOf(run, task)));
    if (id) await cancel(id);
  }
}
