import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { z } from 'zod';
import type { Hub } from '../browser/hub/hub.ts';
import type { Call, Services } from '../commands/context.ts';
import { handlers } from '../commands/index.ts';
import { parseInput, type Command } from '../contract/define.ts';
import { failureOf, SurfError } from '../contract/errors.ts';
import { commands, type CommandName } from '../contract/index.ts';
import { readLines, writeLine } from '../contract/lines.ts';
import type { Reply, Request } from '../contract/wire.ts';
import { reachStore, type Store } from '../store/connection.ts';
import { assertNotOutdated, settingsFor } from './caller.ts';

const OUTAGE_CHECK_MS = 2000;

const requestSchema = z.object({
  command: z.string(),
  input: z.unknown(),
  caller: z.object({
    build: z.object({ version: z.string(), builtAt: z.number() }),
    settings: z.record(z.string(), z.string()),
  }),
}) satisfies z.ZodType<Request>;

/** Commands wait for Redis without limit, so this ends a call when Redis has gone. */
async function outage(store: Store, signal: AbortSignal): Promise<never> {
  for (;;) {
    await sleep(OUTAGE_CHECK_MS, undefined, { signal });
    await reachStore(store);
  }
}

async function execute(
  message: unknown,
  services: Services,
  hub: Hub,
  signal: AbortSignal,
  send: (reply: Reply) => void,
): Promise<unknown> {
  const request = requestSchema.safeParse(message).data;
  if (!request) throw new SurfError('bad_usage', 'A request is {"command", "input", "caller"}.');
  const warn = (warning: string): void => send({ warning });
  const settings = settingsFor(request.caller, services, warn);
  assertNotOutdated(request.caller, services);

  const name = request.command as CommandName;
  const handler =
    Object.hasOwn(handlers, name) && (handlers[name] as (input: unknown, call: Call<unknown>) => Promise<unknown>);
  if (!handler) throw new SurfError('bad_usage', `The engine has no command "${name}".`);
  const input = parseInput(commands[name] as Command, request.input);
  const call = { ...services, settings, hub, signal, warn, update: (update: unknown) => send({ update }) };
  return Promise.race([handler(input, call), outage(services.store, signal)]);
}

/** One request a connection. */
export function serveCaller(socket: Socket, services: Services, hub: Hub): void {
  const gone = new AbortController();
  const send = (reply: Reply): void => writeLine(socket, reply);
  const finish = (reply: Reply): void => {
    send(reply);
    socket.end();
    gone.abort();
  };
  socket.on('error', () => {});
  socket.on('close', () => gone.abort());
  readLines(socket, (message: unknown) => {
    execute(message, services, hub, gone.signal, send).then(
      (result) => finish({ result }),
      (err: unknown) => {
        const error = failureOf(err);
        if (error.code === 'internal' && !gone.signal.aborted) services.log.error({ err }, 'A command failed.');
        finish({ error });
      },
    );
  });
}
