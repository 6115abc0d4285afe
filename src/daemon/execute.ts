import { setTimeout as sleep } from 'node:timers/promises';
import { ensureStoreIsWhole } from '../engine/store/repair.ts';
import { listed } from '../commands/engine/activity.ts';
import type { Call } from '../engine/services.ts';
import { handlers } from '../commands/index.ts';
import { parseInput } from '../contract/parse-input.ts';
import type { Command } from '../contract/define.ts';
import { failureOf, SurfError } from '../base/errors.ts';
import { commandFor } from '../contract/ids.ts';
import { commands, type CommandName } from '../contract/index.ts';
import { assertNotOutOfMemory, assertAuthenticated, reachStore, type Store } from '../store/connection.ts';

const OUTAGE_CHECK_MS = 2000;

/** What every call in this daemon is given, whoever makes it. */
export type Daemon = Omit<Call, 'signal' | 'update' | 'warn' | 'run'>;

/** Commands wait for Redis without limit, so this ends a call when Redis has gone. */
async function outage(store: Store, signal: AbortSignal): Promise<never> {
  for (;;) {
    await sleep(OUTAGE_CHECK_MS, undefined, { signal });
    await reachStore(store);
  }
}

/** Runs one command, for the socket or for HTTP. */
export async function execute(command: string, input: unknown, call: Omit<Call<unknown>, 'run'>): Promise<unknown> {
  call.store.home.exitIfRemoved();
  const name = commandFor(command as CommandName, input);
  const handler =
    Object.hasOwn(handlers, name) &&
    (handlers[name as keyof typeof handlers] as (input: unknown, call: Call<unknown>) => Promise<unknown>);
  if (!handler) throw new SurfError('bad_usage', `The engine has no command "${name}".`);
  const parsed = parseInput({ ...(commands[name] as Command), name: command }, input);
  if (call.hidesSecrets && parsed.reveal)
    throw new SurfError('bad_usage', 'This MCP server shows no cookies, tokens or passwords.', {
      hint: 'Leave out `reveal`. The user can allow it by starting the server as: surf mcp --reveal',
    });
  const over = new AbortController();
  const signal = AbortSignal.any([call.signal, over.signal]);
  const perform = (noteTab: Call['noteTab']): Promise<unknown> => {
    const own = { ...call, signal, noteTab };
    const run: Call['run'] = (other, given) => execute(other, given, { ...own, update() {} }) as Promise<never>;
    const handle = async (): Promise<unknown> => {
      const { needsStore } = commands[name];
      if (typeof needsStore === 'function' ? needsStore(parsed) : needsStore) await ensureStoreIsWhole(call, call.warn);
      return handler(parsed, { ...own, run });
    };
    return Promise.race([handle(), outage(call.store, signal)]);
  };
  try {
    return await listed(commands[name] as Command, [input, parsed], call, perform);
  } catch (err) {
    assertAuthenticated(err);
    assertNotOutOfMemory(err);
    if (failureOf(err).code === 'internal' && !signal.aborted) call.log.error({ err }, 'A command failed.');
    throw err;
  } finally {
    over.abort();
  }
}
