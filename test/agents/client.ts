import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import { onTestFinished } from 'vitest';
import type { World } from '../support/world.ts';

/** As a client would, from the entry that `surf mcp config` prints. */
export async function connectMcp(world: World, ...flags: string[]) {
  const entry = (await world.surf(['mcp', 'config', ...flags])).json.mcpServers.surf;
  const client = new Client({ name: 'test', version: '1' });
  const faults: Error[] = [];
  client.onerror = (error) => faults.push(error);
  await client.connect(new StdioClientTransport({ ...entry, cwd: world.folder, stderr: 'ignore' }));
  onTestFinished(() => client.close());
  const call = async (name: string, input: object, options?: RequestOptions) => {
    const { structuredContent, content, isError } = await client.callTool(
      { name, arguments: { ...input } },
      undefined,
      options,
    );
    return { ...(structuredContent as any), isError, texts: (content as { text: string }[]).map(({ text }) => text) };
  };
  return { client, call, faults };
}
