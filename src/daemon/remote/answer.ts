import { z } from 'zod';
import { failureOf } from '../../base/errors.ts';
import type { Command } from '../../contract/define.ts';
import { commandFor } from '../../contract/ids.ts';
import { commands, type CommandName } from '../../contract/index.ts';
import { build, type Caller, type Reply, type Request } from '../../contract/protocol.ts';
import type { CallFrame, Outcome } from '../../contract/remote-protocol.ts';
import { mayResend } from '../../contract/traits.ts';
import { askerIn } from '../../engine/access.ts';
import { stagingFolderOf, type RemoteClient } from '../../home/remote-clients.ts';
import { travellingSettings } from '../../home/travelling-settings.ts';
import type { Daemon } from '../execute.ts';
import { answerRequest, requestSchema } from '../gateway.ts';
import { Staging } from './staging.ts';
import { isTransfer, runTransfer } from './transfers.ts';

export const callSchema = z.object({
  session: z.string(),
  number: z.int().min(1),
  seen: z.int().min(0),
  request: requestSchema,
  spaces: z.array(z.string()).max(2).optional(),
  temporary: z.string().optional(),
}) satisfies z.ZodType<CallFrame>;

export function isOnce({ command: name, input }: Request): boolean {
  const command = (commands as Record<string, Command | undefined>)[commandFor(name as CommandName, input)];
  return !!command && !mayResend(command);
}

/** The caller, from the proven client. Of what the request claims, only what a client may choose is taken. */
function callerOf(
  { via, session, origin, timeZone, hidesSecrets, settings, policies }: Caller,
  client: RemoteClient,
  folder: string,
): Caller {
  const { label, scope, fingerprint } = client;
  // A member of the socket's group has no certificate, and no file that could be revoked.
  const id = fingerprint ? client.id : undefined;
  return {
    // With the engine's own build, a newer client is never told to restart it.
    build,
    via: via === 'cli' || via === 'mcp' ? via : 'client',
    session,
    origin,
    timeZone,
    hidesSecrets,
    policies,
    settings: travellingSettings(settings),
    credential: { label, scope, id, folder },
  };
}

/** Runs a remote client's command or transfer, and lists the files that then wait for the client. It never rejects. */
export async function answerRemoteCall(
  { request, spaces = [], temporary }: CallFrame,
  client: RemoteClient,
  daemon: Daemon,
  signal: AbortSignal,
  notify: (notice: Reply) => void,
): Promise<Outcome> {
  const staging = new Staging(stagingFolderOf(daemon.paths, client));
  const caller = callerOf(request.caller, client, staging.folder);
  // Only a client that may read any of the host's files is given temporary ones that its call did not make.
  const since = client.scope === 'full' ? 0 : Date.now();
  const work = isTransfer(request.command)
    ? runTransfer(request.command, request.input, {
        staging,
        credential: client,
        settings: daemon.settings,
        asker: askerIn({ ...daemon, caller: { via: 'client', ...caller } }),
      })
    : answerRequest({ ...request, caller }, daemon, signal, notify);
  const outcome: Outcome = await work.then(
    (result) => ({ result: result ?? null }),
    (error: unknown) => ({ error: failureOf(error) }),
  );
  try {
    const staged = temporary === undefined ? outcome : await staging.withTemporaryFiles(outcome, temporary, since);
    return { ...staged, files: (await Promise.all(spaces.map((space) => staging.list(space)))).flat() };
  } catch (error) {
    return { error: failureOf(error) };
  }
}
