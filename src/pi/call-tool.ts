import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import { inHelperProcess } from '../client/helper-process.ts';
import { build } from '../contract/protocol.ts';
import { loadConfiguration } from '../home/settings.ts';
import { createServer } from '../mcp/server.ts';
import type { Fields, Tool } from '../mcp/tool.ts';

export type PiResult = Pick<CallToolResult, 'content' | 'isError'> & { details: unknown };

/** Pi sets a call no time limit. After this long a wait returns, so that the model can do other work. */
const MAX_WAIT_MS = 300_000;
/** The MCP client's own limit, which has no value for "never". */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Calls a tool through an MCP server in this process, which checks its input, hides secrets and pages its reply. */
export async function callTool(tool: Tool, input: Fields, signal?: AbortSignal): Promise<PiResult> {
  const folder = process.cwd();
  const server = createServer(
    { tools: [tool], maxWaitMs: MAX_WAIT_MS, revealsSecrets: false, hasWholeReplies: false },
    {
      configuration: await loadConfiguration(),
      // Packing blocks its process, which here is the one that draws Pi's screen.
      contextFor: (client, stop) => ({ folder, ...inHelperProcess(client.configuration, folder, stop) }),
      isRemote: false,
    },
  );
  const client = new Client({ name: 'pi', version: build.version });
  const [clientEnd, serverEnd] = InMemoryTransport.createLinkedPair();
  await server.connect(serverEnd);
  await client.connect(clientEnd);
  try {
    const reply = await client.callTool({ name: tool.name, arguments: input }, undefined, {
      signal,
      timeout: LONGEST_TIMER_MS,
    });
    const { content, isError, structuredContent = {} } = reply as CallToolResult;
    return { content, isError, details: structuredContent };
  } finally {
    await client.close();
  }
}
