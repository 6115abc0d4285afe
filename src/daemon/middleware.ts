import { setTimeout as sleep } from 'node:timers/promises';
import { failureOf, SurfError } from '../base/errors.ts';
import { approvalDialog } from '../browser/links/given-browser.ts';
import { isBrowserCommand } from '../contract/browser-commands.ts';
import type { Command } from '../contract/define.ts';
import { addActivity, commandLineOf, type NotedTab } from '../engine/activity.ts';
import type { Call } from '../engine/services.ts';
import { ensureStoreIsWhole } from '../engine/store/repair.ts';
import { assertAuthenticated, assertNotFromCluster, assertNotOutOfMemory, reachStore } from '../store/connection.ts';

const OUTAGE_CHECK_MS = 2000;

/** A command on its way to its handler. `call.caller` says who asked for it. */
export interface CommandRequest {
  command: Command;
  /** The input as the caller gave it. */
  given: unknown;
  /** The input once checked, with its defaults. */
  input: Record<string, unknown>;
  call: Omit<Call<unknown>, 'run'>;
}

/** A member of the chain. It may refuse the request, pass a changed one to `next`, or act on the outcome. */
type Middleware = (request: CommandRequest, next: (request: CommandRequest) => Promise<unknown>) => Promise<unknown>;

/** Lists a browser command in `activity` once it has ended, unless it is part of another that is listed. */
const recordActivity: Middleware = async (request, next) => {
  const { command, given, input, call } = request;
  if (call.noteTab || call.caller.hasSecretInput || command.isUnlisted || !isBrowserCommand(command))
    return next(request);
  const started = new Date();
  let tab: NotedTab | undefined;
  const record = (outcome: string, failed: boolean): void =>
    addActivity({ line: commandLineOf(command, given, input), started, tab, outcome, failed });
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

/** Refuses `reveal` to a caller from whom secrets are hidden. */
const hideSecrets: Middleware = async (request, next) => {
  if (request.call.caller.hidesSecrets && request.input.reveal)
    throw new SurfError('bad_usage', 'This MCP server shows no cookies, tokens or passwords.', {
      hint: 'Leave out `reveal`. The user can allow it by starting the server as: surf mcp --reveal',
    });
  return next(request);
};

/** Refuses over HTTP what only surf's own clients do, so that it is not taken and then ignored. */
const refuseSourceCheck: Middleware = async (request, next) => {
  if (request.call.caller.via === 'http' && request.input.check_sources)
    throw new SurfError('bad_usage', 'The engine checks no sources.', { hint: 'Run: surf result ID --check-sources' });
  return next(request);
};

/** Gives Redis's own refusals a code, and logs any failure that has none, since that is a bug. */
const logErrors: Middleware = (request, next) =>
  next(request).catch((err: unknown) => {
    const { log, signal, caller } = request.call;
    assertAuthenticated(err);
    assertNotOutOfMemory(err);
    assertNotFromCluster(err);
    if (failureOf(err).code === 'internal' && !signal.aborted)
      log.error({ err, command: request.command.name, via: caller.via }, 'A command failed.');
    throw err;
  });

/** Ends the call when Redis has gone, since the store's operations wait for it without limit. */
const watchForOutage: Middleware = async (request, next) => {
  const { call } = request;
  const ended = new AbortController();
  const signal = AbortSignal.any([call.signal, ended.signal]);
  const outage = async (): Promise<never> => {
    for (;;) {
      await sleep(OUTAGE_CHECK_MS, undefined, { signal });
      await reachStore(call.store);
    }
  };
  return Promise.race([next({ ...request, call: { ...call, signal } }), outage()]).finally(() => ended.abort());
};

/** Repairs a store that has lost writes, before a command uses its rounds or runs. */
const repairStore: Middleware = async (request, next) => {
  const { input, call } = request;
  const { needsStore } = request.command;
  if (typeof needsStore === 'function' ? needsStore(input) : needsStore) await ensureStoreIsWhole(call, call.warn);
  return next(request);
};

/** Tells the caller when Chrome opens its dialog, for which a command then waits. A round says so in its own status. */
const warnOfDialog: Middleware = async (request, next) => {
  if (request.command.needsStore === true) return next(request);
  const warn = ({ message }: SurfError): void => request.call.warn(message);
  approvalDialog.once('opened', warn);
  return next(request).finally(() => approvalDialog.off('opened', warn));
};

/** The chain, outermost first. The repair waits for Redis, so it stands inside the watch for an outage. */
export const middleware: Middleware[] = [
  recordActivity,
  hideSecrets,
  refuseSourceCheck,
  logErrors,
  warnOfDialog,
  watchForOutage,
  repairStore,
];
