import { existsSync } from 'node:fs';
import { isOnHost, ON_HOST } from '../base/client-paths.ts';
import { failureOf, SurfError } from '../base/errors.ts';
import { greetingOf } from '../client/remote/exchange.ts';
import type { CommandName, InputOf, OutputOf } from '../contract/index.ts';
import { remoteCommands } from '../contract/setup/remote.ts';
import type { LocalCall } from './handler.ts';

/* Where a remote client runs the commands that need no engine. Those that are not named here run on the client. */

type Fields = Record<string, unknown>;
type HostCommand = InputOf<'remote.run'>['command'];

const SETS_UP = 'It sets up the machine that it runs on';
const DECIDES_WHO = 'Only the host decides who may use it';

/** The commands that a remote client refuses, and why. */
const hostOnly: { [Name in CommandName]?: string } = {
  down: 'A remote client cannot start the engine again',
  install: SETS_UP,
  uninstall: SETS_UP,
  setup: SETS_UP,
  service: SETS_UP,
  cdp: SETS_UP,
  demo: SETS_UP,
  'kde.helper': 'It serves the desktop of the machine that it runs on',
  'semantic.auth': "The host's own keys are the ones that are used",
  'remote.authorize': DECIDES_WHO,
  'remote.list': DECIDES_WHO,
  'remote.revoke': DECIDES_WHO,
};

/** Whether a command is about the host's home. A report or a receipt's folder that the client has is read there. */
function isAboutHost(name: CommandName, { replay, target }: Fields): name is HostCommand {
  if (name === 'doctor') return replay === undefined;
  if (name === 'verify') return isOnHost(target) || (/^\w+$/.test(String(target)) && !existsSync(String(target)));
  return remoteCommands['remote.run'].input.shape.command.safeParse(name).success;
}

function runOnHost(command: HostCommand, given: Fields, { client, signal, update }: LocalCall<unknown>) {
  const input = isOnHost(given.target) ? { target: given.target.slice(ON_HOST.length) } : given;
  return client.call('remote.run', { command, input }, { signal, onUpdate: update });
}

/** Checks the link and then, for a client that may see them, all that the host's own `doctor` checks. */
async function doctor(input: Fields, call: LocalCall<unknown>): Promise<object> {
  const { settings } = call.client.configuration;
  try {
    const { label, scope } = await greetingOf(settings, { signal: call.signal });
    const link = { name: 'remote', ok: true, detail: `${settings.remote} knows this client as ${label}: ${scope}` };
    if (scope !== 'full' && !Object.values(input).some(Boolean)) return { ok: true, checks: [link] };
    const found = (await runOnHost('doctor', input, call)) as OutputOf<'doctor'>;
    return { ...found, checks: [link, ...found.checks] };
  } catch (cause) {
    const error = failureOf(cause);
    return { ok: false, checks: [{ name: 'remote', ok: false, detail: error.message, fix: error.hint }], error };
  }
}

/** Runs a local command on the host, or refuses it. Undefined if the client is to run it itself. */
export function runRemotely(name: CommandName, input: Fields, call: LocalCall<unknown>): Promise<object> | undefined {
  const reason = hostOnly[name];
  if (reason) throw new SurfError('host_only', `${reason}, so ${name} cannot be run for another's engine.`);
  if (!isAboutHost(name, input)) return undefined;
  return name === 'doctor' ? doctor(input, call) : runOnHost(name, input, call);
}
