import { randomUUID } from 'node:crypto';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import * as mcp from '@modelcontextprotocol/sdk/types.js';
import { inHelperProcess } from '../client/helper-process.ts';
import { commands } from '../contract/index.ts';
import { parseInput } from '../contract/parse-input.ts';
import type { Configuration } from '../home/settings.ts';
import { serverOptionsOf } from './index.ts';
import { createServer, type ServerOptions } from './server.ts';

/*
 * MCP over Streamable HTTP. Each request gets a server of its own, so a client outlives a restart of the daemon. A
 * session's id is not stored: it only carries the client's name, and tells one client's request ids from another's.
 */

const SESSION_HEADER = 'Mcp-Session-Id';
const MAX_CLIENT_NAME_CHARS = 40;

/** The function that ends each call under way, by its session and request id. */
const calls = new Map<string, () => void>();

const newSessionId = (clientName: string): string =>
  `${clientName.replaceAll(/[^\w-]/g, '_').slice(0, MAX_CLIENT_NAME_CHARS)}.${randomUUID()}`;

/** The options in the address's query. `reveal` is not among them. */
function optionsIn(url: string): ServerOptions {
  const query = new URL(url).searchParams;
  const given = {
    tools: query.get('tools') ?? undefined,
    max_wait: query.get('max_wait') ?? undefined,
    web_ai: query.get('web_ai') === 'true',
    whole_replies: query.get('whole_replies') === 'true',
  };
  return serverOptionsOf(parseInput(commands.mcp, given));
}

/** Answers one POST, whose body is `message`. The caller has checked its token, Host and Origin. */
export async function answerMcp(request: Request, message: unknown, configuration: Configuration): Promise<Response> {
  const session = request.headers.get(SESSION_HEADER);
  const keyOf = (requestId: unknown): string => JSON.stringify([session, requestId]);
  const cancelled = mcp.CancelledNotificationSchema.safeParse(message).data;
  if (cancelled) calls.get(keyOf(cancelled.params.requestId))?.();

  // A run's relative paths start here, and not in the home, which holds the logins.
  const folder = join(configuration.home, 'mcp-files');
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const server = createServer(optionsIn(request.url), {
    configuration: { ...configuration, origin: session ?? undefined },
    // Packing blocks its process, and the daemon has every round's traffic to pass on.
    contextFor: (client, signal) => ({ folder, ...inHelperProcess(client.configuration, folder, signal) }),
    isRemote: true,
    clientName: session?.split('.')[0],
  });
  const transport = new WebStandardStreamableHTTPServerTransport();
  await server.connect(transport);

  const key = session && mcp.isJSONRPCRequest(message) ? keyOf(message.id) : undefined;
  const end = (): void => {
    if (key && calls.get(key) === end) calls.delete(key);
    void server.close();
  };
  if (key) calls.set(key, end);
  request.signal.addEventListener('abort', end);
  if (request.signal.aborted) end();

  const response = await transport.handleRequest(request, { parsedBody: message });
  if (mcp.isInitializeRequest(message))
    response.headers.set(SESSION_HEADER, newSessionId(message.params.clientInfo.name));
  return new Response(response.body?.pipeThrough(new TransformStream({ flush: end })), response);
}
