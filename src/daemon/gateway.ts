import type { Socket } from 'node:net';
import { z } from 'zod';
import { failureOf, SurfError } from '../contract/errors.ts';
import { readLines, writeLine } from '../contract/lines.ts';
import type { Reply, Request } from '../contract/wire.ts';
import { assertNotOutdated, settingsFor } from './caller.ts';
import { execute, type Daemon } from './execute.ts';

const requestSchema = z.object({
  command: z.string(),
  input: z.unknown(),
  caller: z.object({
    build: z.object({ version: z.string(), builtAt: z.number() }),
    settings: z.record(z.string(), z.string()),
  }),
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
  const update = (news: unknown): void => send({ update: news });
  return execute(request.command, request.input, { ...daemon, settings, signal, warn, update });
}

/** One request a connection. */
export function serveCaller(socket: Socket, daemon: Daemon): void {
  const gone = new AbortController();
  const send = (reply: Reply): void => writeLine(socket, reply);
  const finish = (reply: Reply): void => {
    send(reply);
    socket.end();
  };
  socket.on('error', () => {});
  socket.on('close', () => gone.abort());
  readLines(socket, (message: unknown) => {
    answer(message, daemon, gone.signal, send).then(
      (result) => finish({ result }),
      (error: unknown) => finish({ error: failureOf(error) }),
    );
  });
}
