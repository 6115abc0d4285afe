import { failure, type Failure } from '../base/errors.ts';
import { isTimerLength, parseDuration } from '../contract/duration.ts';
import { nounAndId } from '../contract/ids.ts';
import type { InputOf, OutputOf, UpdateOf } from '../contract/index.ts';
import type { CallerContext } from './caller.ts';

/** The daemon ends a wait on time. If it cannot, the caller ends the wait this much later. */
const TIMEOUT_SLACK_MS = 3000;

type ResultCommand = 'result' | 'workflow.result' | 'batch.result';

/** A job as a wait left it. A wait that was cut short has only the last update, and an `error`. */
export type JobOutcome<Name extends ResultCommand = 'result'> = Partial<OutputOf<Name>> & {
  error?: Failure;
};

/** Gets each update of a job. It ends the wait by returning true. */
export type JobObserver<Name extends ResultCommand = 'result'> = (update: UpdateOf<Name>) => unknown;

/** The third stage of asking: waits for a round, a panel or a run, through restarts of the engine. */
export async function awaitJob<Name extends ResultCommand>(
  name: Name,
  input: InputOf<Name>,
  { client, signal: interrupted, resultCommand = 'result' }: CallerContext,
  observe?: JobObserver<Name>,
): Promise<JobOutcome<Name>> {
  const { id, timeout, wait } = input;
  const over = new AbortController();
  const signal = interrupted ? AbortSignal.any([interrupted, over.signal]) : over.signal;
  const limitMs = timeout === undefined ? Infinity : parseDuration(timeout) + TIMEOUT_SLACK_MS;
  const timer = isTimerLength(limitMs) ? setTimeout(() => over.abort(), limitMs) : undefined;
  let latest: UpdateOf<Name> | undefined;
  const onUpdate = (update: UpdateOf<Name>): void => {
    latest = update;
    if (observe?.(update) === true) over.abort();
  };
  try {
    return await client.call(name, input, { onUpdate, signal, persist: wait });
  } catch (cause) {
    if (!signal.aborted) throw cause;
    const details = { id };
    const error = interrupted?.aborted
      ? failure('interrupted', `${nounAndId(id)} goes on.`, {
          details,
          hint: `Recover with: surf ${resultCommand} ${id}`,
        })
      : failure('not_finished', `${nounAndId(id)} is not finished.`, { details });
    // A draft and `ended` belong to updates, and no result has them.
    return {
      id,
      ...latest,
      draft: undefined,
      draft_start: undefined,
      ended: undefined,
      error,
    } as unknown as JobOutcome<Name>;
  } finally {
    clearTimeout(timer);
  }
}

/** The input of `result` as a person means it: a limit on the wait asks for a wait. */
export const withImpliedWait = (input: InputOf<'result'>): InputOf<'result'> =>
  input.timeout === undefined ? input : { wait: true, ...input };
