import type { Socket } from 'node:net';
import { z } from 'zod';
import { parseInput } from '../contract/parse-input.ts';
import type { Command } from '../contract/define.ts';
import { SurfError } from '../base/errors.ts';
import { commandFor } from '../contract/ids.ts';
import { commands, type CommandName } from '../contract/index.ts';
import { mayResend } from '../contract/traits.ts';
import type { Reply, Request } from '../contract/protocol.ts';
import { assertNotOutdated, settingsFor } from './caller.ts';
import { execute, type Daemon } from './execute.ts';
import { serveRequest } from './sockets.ts';
import { toolRequestsOn } from './tool-requests.ts';

const requestSchema = z.object({
  command: z.string(),
  input: z.unknown(),
  caller: z.object({
    build: z.object({ version: z.string(), builtAt: z.number() }),
    settings: z.record(z.string(), z.string()),
    session: z.string().optional(),
    unlisted: z.boolean().optional(),
    hidesSecrets: z.boolean().optional(),
  }),
  asText: z.boolean().optional(),
}) satisfies z.ZodType<Request>;

async function answer(
  message: unknown,
  daemon: Daemon,
  signal: AbortSignal,
  send: (reply: Reply) => void,
): Promise<unknown> {
  const request = requestSchema.safeParse(message).data;
  if (!request) throw new SurfError('bad_usage', 'A request is {"command", "input", "caller"}.');
  const warn = (warning: string): void => send({ warning });
  const settings = settingsFor(request.caller, daemon, warn);
  assertNotOutdated(request.caller, daemon);
  const { command: name, input, caller, asText } = request;
  const command = (commands as Record<string, Command | undefined>)[commandFor(name as CommandName, input)];
  const update = (eventBus: unknown): void =>
    send({ update: asText ? (command?.updateText?.(eventBus) ?? '') : eventBus });
  if (command && !mayResend(command)) send({ once: true });
  const result = await execute(name, input, {
    ...daemon,
    settings,
    callerSettings: caller.settings,
    session: caller.session,
    unlisted: caller.unlisted,
    hidesSecrets: caller.hidesSecrets,
    signal,
    warn,
    update,
  });
  return asText ? command!.text(result, parseInput(command!, input)) : result;
}

export function serveCaller(socket: Socket, daemon: Daemon): void {
  serveRequest(socket, (message, gone, send) => answer(message, daemon, gone, send), toolRequestsOn(socket, daemon));
}
