import type { Socket } from 'node:net';
import { z } from 'zod';
import { SurfError } from '../base/errors.ts';
import { toolRequestsOn } from '../compat/surf-cli/socket-protocol.ts';
import { policySchema } from '../contract/policy.ts';
import { interfaces, scopes, type Reply, type Request } from '../contract/protocol.ts';
import { inTimeZone, isTimeZone } from '../contract/times.ts';
import { mayResend } from '../contract/traits.ts';
import { assertNotOutdated, identify, settingsFor } from './caller-checks.ts';
import { execute, type Daemon } from './execute.ts';
import type { CommandRequest } from './middleware/types.ts';
import { serveRequest } from './sockets.ts';

/** The first line from another user's surf. The socket's mode is what lets it in; its name only says who asked. */
const memberHello = z.object({ member: z.string().regex(/^\w[\w.-]{0,63}$/) });
type MemberHello = z.infer<typeof memberHello>;

export const requestSchema = z.object({
  command: z.string(),
  input: z.unknown(),
  caller: z.object({
    build: z.object({ version: z.string(), builtAt: z.number() }),
    dist: z.string().optional(),
    settings: z.record(z.string(), z.string()),
    via: z.enum(interfaces).default('client'),
    session: z.string().optional(),
    origin: z.string().optional(),
    timeZone: z.string().refine(isTimeZone).optional().catch(undefined),
    hasSecretInput: z.boolean().optional(),
    awaitsWrites: z.boolean().optional(),
    hidesSecrets: z.boolean().optional(),
    policies: z.array(policySchema).optional(),
    actsFor: z
      .object({ label: z.string(), scope: z.enum(scopes), id: z.string().optional(), folder: z.string().optional() })
      .optional(),
  }),
  asText: z.boolean().optional(),
}) satisfies z.ZodType<Request>;

/** Runs a request whose `caller` is settled: parsed from the socket, or proven on a remote link. */
export async function answerRequest(
  request: Request,
  daemon: Daemon,
  signal: AbortSignal,
  send: (reply: Reply) => void,
): Promise<unknown> {
  const warn = (warning: string): void => send({ warning });
  const caller = identify({ via: 'client' as const, ...request.caller }, warn);
  const settings = settingsFor(caller, daemon, warn);
  assertNotOutdated(caller, daemon);
  const { command: name, input, asText } = request;
  let parsed!: CommandRequest;
  const update = (value: unknown): void =>
    send({ update: asText ? inTimeZone(caller.timeZone, () => parsed.command.updateText?.(value) ?? '') : value });
  const result = await execute(name, input, { ...daemon, caller, settings, signal, warn, update }, (meant) => {
    parsed = meant;
    // Tells the client, before anything is done, not to send this request again if its outcome is lost.
    if (!mayResend(meant.command)) send({ once: true });
  });
  return asText ? inTimeZone(caller.timeZone, () => parsed.command.text(result, parsed.input)) : result;
}

/** Serves one connection to the daemon's socket: in surf's own protocol, in surf-cli's, or for a member of its group. */
export function serveCaller(socket: Socket, daemon: Daemon, serveMember?: (hello: MemberHello) => void): void {
  const takeToolRequest = toolRequestsOn(socket, (name, input, call) =>
    execute(name, input, { ...daemon, ...call, warn() {} }),
  );
  function takeMember(message: object): boolean {
    const hello = serveMember && memberHello.safeParse(message).data;
    if (hello) serveMember(hello);
    return !!hello;
  }
  serveRequest(
    socket,
    async (message, gone, send) => {
      const request = requestSchema.safeParse(message).data;
      if (!request) throw new SurfError('bad_usage', 'A request is {"command", "input", "caller"}.');
      return answerRequest(request, daemon, gone, send);
    },
    (message, gone) => takeToolRequest(message, gone) || takeMember(message),
  );
}
