import type { StepEvent } from '../../machines/workflow/events.ts';
import { isOwnVerb, type Fields, type Json } from '../../machines/workflow/plan.ts';
import type { Run, Task } from '../../machines/workflow/record.ts';
import { tasksOf } from '../../machines/workflow/tasks.ts';
import { failureOf, messageOf, errorOf, SurfError } from '../../src/base/errors.ts';
import { poll } from '../../src/base/poll.ts';
import { enqueueBatch, prepareBatch } from '../../src/client/batch.ts';
import { enqueue } from '../../src/client/enqueue.ts';
import { prepare } from '../../src/client/prepare.ts';
import { compatCommandNamed } from '../../src/compat/index.ts';
import type { QueuedBatch } from '../../src/contract/batches/views.ts';
import { isBatchId } from '../../src/contract/ids.ts';
import { parseInput } from '../../src/contract/parse-input.ts';
import type { RoundView } from '../../src/contract/rounds/views.ts';
import type { Services } from '../../src/engine/services.ts';
import { wasNeverSent } from '../../src/engine/workflows/never-sent.ts';
import { followPointer } from '../../src/store/archive-read.ts';
import { keys } from '../../src/store/keys.ts';
import { findRound } from '../../src/store/records.ts';
import { callEngine } from './call-engine.ts';
import { compatValue } from './caller-commands.ts';
import { callerOf, type StepContext } from './step-context.ts';

const RETRY_MS = 250;
const isOutage = (error: unknown): boolean => ['outcome_unknown', 'redis_unavailable'].includes(failureOf(error).code);

/** Repeats `work` for as long as it fails because the daemon or Redis is away. */
const throughOutages = <Result>(work: () => Promise<Result>, signal?: AbortSignal): Promise<Result> =>
  poll(work, { timeoutMs: Infinity, intervalMs: RETRY_MS, until: () => true, retryOn: isOutage, signal });

/** The key of a step's round. Each attempt has one, so however often that is cut off there is one round. */
const keyOf = ({ id }: Run, { number, attempt }: Task): string => `${id}/${number}/${attempt}`;

/** The key of the round that a command may queue on its way. Every attempt shares it: any may have sent the prompt. */
export const sharedKeyOf = ({ id }: Run, { number }: Task): string => `${id}/${number}`;

/** The start that a job's id shares with those of its panel's rounds and its continuations. A batch's share none. */
export const idPrefixOf = (child: string): string => (isBatchId(child) ? '' : child.replace(/^\w_/, ''));

async function roundWithKey({ store }: Services, key: string): Promise<string | undefined> {
  const id = await followPointer(store, keys.byKey(key));
  return id === null ? undefined : ((await findRound(store, id))?.round.request.panel?.id ?? id);
}

/** Makes a round step's request. A cancel does not cut this short: the round must be known in order to be cancelled. */
async function makeRequest(context: StepContext, tool: string, given: Fields, label: string, key: string) {
  if (typeof given.context_text === 'string' && !given.context_text.trim())
    throw new SurfError('bad_value', 'The context is empty, so nothing was sent.');
  const caller = callerOf({ ...context, signal: new AbortController().signal });
  // Each row has a key of its own, made with the label.
  if (tool === 'ask' && given.batch !== undefined)
    return ((await enqueueBatch(await prepareBatch({ label, ...given }, caller), caller)) as QueuedBatch).id;
  if (isOwnVerb(tool))
    return (await enqueue(tool as 'ask' | 'follow', await prepare({ label, key, ...given }, caller), caller)).id;
  const command = compatCommandNamed(tool)!;
  const queued = await command.phases!.queue(parseInput(command, given), { ...caller, key });
  if ('id' in queued) return queued.id;
  throw errorOf(queued.error!);
}

/** Has a compat command use the result of its round, and returns the step's value. */
export async function useResult(context: StepContext, tool: string, given: Fields, id: string): Promise<Json> {
  const [command, caller] = [compatCommandNamed(tool)!, callerOf(context)];
  const round = (await caller.client.call('status', { id }, { signal: caller.signal, persist: true })) as RoundView;
  return compatValue(await command.phases!.collect(parseInput(command, given), round, caller), caller);
}

/** Queues a step's round or panel, unless it has been queued already, and returns its id. */
export async function queueRound(
  context: StepContext,
  run: Run,
  task: Task,
  tool: string,
  given: Fields,
): Promise<string> {
  const key = keyOf(run, task);
  // The key is looked up first: the step's files may have changed since, and the engine would refuse the same key for
  // them.
  const earlier = !given.follow_up && (await roundWithKey(context.services, key));
  if (earlier) return earlier;
  try {
    return await makeRequest(context, tool, given, run.label ?? run.id, key);
  } catch (error) {
    // A plain failure would let the next attempt send, under a new key, what this one has queued.
    throw (await roundWithKey(context.services, key)) ? new SurfError('outcome_unknown', messageOf(error)) : error;
  }
}

/** The event that ends a round step, or undefined if its round has not ended. */
export async function checkRound(context: StepContext, { number, child }: Task): Promise<StepEvent | undefined> {
  const { services, signal } = context;
  const check = async (): Promise<StepEvent | undefined> => {
    const {
      response = '',
      value = response,
      value_text: _,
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
    const details = value === response ? round : { ...round, response };
    return { type: 'step.finished', number, of: child, value: value as Json, details: details as unknown as Json };
  };
  return throughOutages(check, signal).catch((error: unknown) => {
    const { code, message } = failureOf(error);
    if (signal.aborted) return undefined;
    return { type: 'step.failed', number, of: child, problem: { code, message }, harm: 'failed' };
  });
}

export async function cancelRounds(services: Services, run: Run): Promise<void> {
  for (const task of tasksOf(run)) {
    const id =
      task.child ??
      (await roundWithKey(services, keyOf(run, task))) ??
      (await roundWithKey(services, sharedKeyOf(run, task)));
    // A round that has ended meanwhile cannot be cancelled.
    if (id) await throughOutages(() => callEngine(services, 'cancel', { id })).catch(() => {});
  }
}
