import type { Socket } from 'node:net';
import pLimit, { type LimitFunction } from 'p-limit';
import { z } from 'zod';
import {
  asFields,
  assertAbsolutePaths,
  browserCommandNamed,
  textForPrograms,
} from '../../contract/browser-commands.ts';
import { failureOf, SurfError } from '../../base/errors.ts';
import { isFarBehind, writeLine } from '../../base/json-lines.ts';
import type { Identity } from '../../contract/protocol.ts';

/** Runs one of surf's commands in the daemon. */
type Execute = (
  name: string,
  input: unknown,
  call: { caller: Identity; signal: AbortSignal; update: (update: unknown) => void },
) => Promise<unknown>;

const SHAPE = '{"type":"tool_request","method":"execute_tool","params":{"tool":"tab.list","args":{}},"id":"1"}';

const toolRequest = z.object({
  method: z.literal('execute_tool'),
  params: z.object({ tool: z.string(), args: z.record(z.string(), z.unknown()).nullish() }),
  tabId: z.unknown().optional(),
  windowId: z.unknown().optional(),
  session: z.string().optional(),
});

const asContent = (text: string) => ({ content: [{ type: 'text', text }] });

async function run(message: object, execute: Execute, signal: AbortSignal, tell: (text: string) => void) {
  const request = toolRequest.safeParse(message).data;
  if (!request) throw new SurfError('bad_usage', 'That is not a whole request.', { hint: `It looks like: ${SHAPE}` });
  const { params, tabId, windowId, session } = request;
  const command = browserCommandNamed(params.tool, 'See: surf --help-full');
  const input = asFields(command, { tabId, windowId, ...params.args });
  assertAbsolutePaths(command, input);
  const update = (value: unknown): void => tell(command.updateText?.(value) ?? JSON.stringify(value));
  const output = await execute(command.name, input, { caller: { via: 'surf-cli', session }, signal, update });
  const text = textForPrograms(command, output, input) ?? JSON.stringify(output);
  return { ...asContent(text), structuredContent: output };
}

/**
 * surf-cli's protocol: any number of requests on a connection, answered in order. The function that is returned takes a
 * message, and says whether it was one of those.
 */
export function toolRequestsOn(socket: Socket, execute: Execute): (message: object, gone: AbortSignal) => boolean {
  let inOrder: LimitFunction | undefined;
  return (message, gone) => {
    const { type, id } = message as { type?: unknown; id?: unknown };
    if (type !== 'tool_request') return false;
    if (!inOrder) {
      inOrder = pLimit(1);
      // `nc` closes its half as soon as it has written.
      socket.allowHalfOpen = true;
      socket.once('end', () => void inOrder!(() => socket.end()));
    }
    const reply = (outcome: object): void => writeLine(socket, { type: 'tool_response', id, ...outcome });
    const tell = (text: string): void =>
      isFarBehind(socket) ? void socket.destroy() : writeLine(socket, { type: 'tool_update', id, ...asContent(text) });
    void inOrder(async () => {
      try {
        if (!gone.aborted) reply({ result: await run(message, execute, gone, tell) });
      } catch (cause) {
        const error = failureOf(cause);
        reply({ error: { ...asContent(`[${error.code}] ${error.message}\n${error.hint}`), ...error } });
      }
    });
    return true;
  };
}
