import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { CommandContext, LocalCommands } from '../client/caller.ts';
import type { Client } from '../client/index.ts';
import { createServer, type ServerOptions } from './server.ts';

/** Gives each call its own local commands, so that cancelling the call stops them. */
export type LocalCommandsFactory = (client: Client, signal: AbortSignal) => LocalCommands;

/** Serves on stdin and stdout until the client hangs up. */
export async function serveStdio(
  options: ServerOptions,
  { client: { configuration }, signal, folder }: CommandContext,
  localFor: LocalCommandsFactory,
): Promise<void> {
  const server = createServer(options, {
    configuration,
    contextFor: (...call) => ({ folder, local: localFor(...call) }),
    isRemote: false,
  });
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
