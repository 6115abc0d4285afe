import { isTimerLength, parseDuration } from '../contract/duration.ts';
import { failure, failureOf, SurfError, type Failure } from '../base/errors.ts';
import { named } from '../contract/ids.ts';
import type { InputOf, OutputOf, UpdateOf } from '../contract/index.ts';
import type { Invocation } from './invocation.ts';

/** The daemon ends a wait on time; this ends it when the daemon cannot. */
const TIMEOUT_SLACK_MS = 3000;

/** Queues a round or a run. Its id is the caller's own, so that it can be named even when no reply comes. */
export async function queueJob<Name extends 'ask' | 'follow' | 'do'>(
  name: Name,
  request: InputOf<Name>,
  id: string,
  { client, interrupted }: Invocation,
): Promise<OutputOf<Name>> {
  try {
    return await client.call(name, request, { signal: interrupted });
  } catch (error) {
    if (!interrupted.aborted && !failureOf(error).details.mayHaveArrived) throw error;
    const code = interrupted.aborted ? 'interrupted' : 'dispatch_unconfirmed';
    throw new SurfError(code, `${named(id)} may have been queued.`, { details: { id } });
  }
}

/** Waits for a round or a run, through restarts. `observe` ends the wait by returning true. */
export async function awaitJob<Name extends 'result' | 'workflow.result'>(
  name: Name,
  input: InputOf<Name>,
  { client, interrupted, collector = 'result' }: Invocation,
  observe: (update: UpdateOf<Name>) => boolean | void,
): Promise<OutputOf<Name> | { cutShort: Failure }> {
  const { id, timeout, wait } = input;
  const over = new AbortController();
  const signal = AbortSignal.any([interrupted, over.signal]);
  const limitMs = timeout === undefined ? Infinity : parseDuration(timeout) + TIMEOUT_SLACK_MS;
  const timer = isTimerLength(limitMs) ? setTimeout(() => over.abort(), limitMs) : undefined;
  const onUpdate = (update: UpdateOf<Name>): void => (observe(update) ? over.abort() : undefined);
  try {
    return await client.call(name, input, { onUpdate, signal, persist: wait });
  } catch (cause) {
    if (!signal.aborted) throw cause;
    const details = { id };
    const cutShort = interrupted.aborted
      ? failure('interrupted', `${named(id)} goes on.`, { details, hint: `Recover with: surf ${collector} ${id}` })
      : failure('not_finished', `${named(id)} is not finished.`, { details });
    return { cutShort };
  } finally {
    clearTimeout(timer);
  }
}
