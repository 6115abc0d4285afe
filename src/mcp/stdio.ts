import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { CommandContext } from '../client/caller.ts';
import { createServer, type ServerOptions } from './server.ts';

/** Serves on stdin and stdout until the client hangs up. */
export async function serveStdio(
  options: ServerOptions,
  { client: { configuration }, signal, folder, local }: CommandContext,
): Promise<void> {
  const server = createServer(options, { configuration, contextFor: () => ({ folder, local }), isRemote: false });
  await server.connect(new StdioServerTransport());
  await new Promise((resolve) => {
    // The transport closes itself, and stops reading, at a message of over 10 MB.
    server.onclose = () => resolve(undefined);
    process.stdin.once('end', resolve).once('close', resolve);
    process.stdout.once('error', resolve);
    signal.addEventListener('abort', resolve);
  });
  await server.close();
}
