import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import { onTestFinished } from 'vitest';
import type { World } from '../support/world.ts';

/** Connects as the client of this name would, from the entry that `surf mcp config` prints. */
export async function connectMcpAs(clientName: string, world: World, ...flags: string[]) {
  const entry = (await world.surf(['mcp', 'config', ...flags])).json.mcpServers.surf;
  const client = new Client({ name: clientName, version: '1' });
  const faults: Error[] = [];
  client.onerror = (error) => faults.push(error);
  await client.connect(
    entry.url
      ? new StreamableHTTPClientTransport(new URL(entry.url), { requestInit: { headers: entry.headers } })
      : new StdioClientTransport({ ...entry, cwd: world.folder, stderr: 'ignore' }),
  );
  onTestFinished(() => client.close());
  const call = async (name: string, input: object, options?: RequestOptions) => {
    const { structuredContent, content, isError } = await client.callTool(
      { name, arguments: { ...input } },
      undefined,
      options,
    );
    return { ...(structuredContent as any), isError, texts: (content as { text: string }[]).map(({ text }) => text) };
  };
  return { client, call, faults, entry };
}

export const connectMcp = (world: World, ...flags: string[]) => connectMcpAs('test', world, ...flags);
