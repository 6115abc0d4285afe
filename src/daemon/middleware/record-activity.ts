import { failureOf } from '../../base/errors.ts';
import { isBrowserCommand } from '../../contract/browser-commands.ts';
import { askerOf } from '../../contract/protocol.ts';
import { addActivity, commandLineOf, type NotedTab } from '../../engine/activity.ts';
import type { Middleware } from './types.ts';

/** Lists a browser command in `activity` once it has ended, unless it is part of another that is listed. */
export const recordActivity: Middleware = async (request, next) => {
  const { command, given, input, call } = request;
  if (call.noteTab || call.caller.hasSecretInput || command.isUnlisted || !isBrowserCommand(command))
    return next(request);
  const started = new Date();
  let tab: NotedTab | undefined;
  const record = (outcome: string, failed: boolean): void =>
    addActivity({
      line: commandLineOf(command, given, input),
      asked_by: askerOf(call.caller),
      started,
      tab,
      outcome,
      failed,
    });
  try {
    const result = await next({ ...request, call: { ...call, noteTab: (noted) => (tab = noted) } });
    record((result as { verdict?: string } | undefined)?.verdict ?? 'ok', false);
    return result;
  } catch (error) {
    const { code } = failureOf(error);
    record(call.signal.aborted && code === 'internal' ? 'interrupted' : code, true);
    throw error;
  }
};
