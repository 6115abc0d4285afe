import { mintRoundId, runIdOf } from '../../contract/ids.ts';
import { callerKeyOf } from '../../engine/threads/references.ts';
import { inheritLatest, noteLatest } from '../../store/latest.ts';
import type { Middleware } from './types.ts';

/** Notes the round, panel, batch or run that a request has led to, which `last` then means to its caller. */
export const noteLatestJob: Middleware = async (request, next) => {
  const { command, call } = request;
  const queues = command.starts && !request.input.dry_run && !request.input.cron;
  const caller = queues && !call.isPartOfJob && callerKeyOf(call);
  if (!caller) return next(request);
  const input = { ...request.input };
  if (command.starts === 'run')
    await inheritLatest(call.store, runIdOf((input.request_id ??= mintRoundId()) as string), caller);
  const job = (await next({ ...request, input, call: { ...call, isPartOfJob: true } })) as { id: string };
  // The job is queued, so the request must not fail now, as it would on a Redis that has just filled up.
  await noteLatest(call.store, caller, job.id).catch(() => call.warn(`"last" could not be set to ${job.id}.`));
  return job;
};
