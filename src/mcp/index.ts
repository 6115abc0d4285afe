import { misuse } from '../base/errors.ts';
import type { CommandContext } from '../client/caller.ts';
import { parseDuration } from '../contract/duration.ts';
import { browserTopics } from '../contract/help-topics.ts';
import { commands } from '../contract/index.ts';
import { parseInput } from '../contract/parse-input.ts';
import { browserTools } from './browser-tools.ts';
import type { McpInput, McpReport } from './config/entry.ts';
import { moreTool } from './paging.ts';
import { roundTools } from './round-tools.ts';
import { researchTools, searchTools } from './search-tools.ts';
import type { ServerOptions } from './server.ts';
import { serveStdio, type LocalCommandsFactory } from './stdio.ts';
import type { Tool } from './tool.ts';
import { webAiTools } from './web-ai-tools.ts';
import { webTools } from './web-tools.ts';

const groupTools = new Map([
  ['rounds', roundTools],
  ['web', [...webTools, ...searchTools]],
  ['research', researchTools],
]);

export function toolsIn(groups: string): Tool[] {
  const names = groups
    .split(',')
    .flatMap((name) =>
      name.trim() === 'all' ? ['rounds', 'browser', 'web', 'research', ...browserTopics] : name.trim(),
    );
  const tools = names.flatMap((name) => groupTools.get(name) ?? browserTools(name));
  return [...new Map([...tools, moreTool].map((tool) => [tool.name, tool])).values()];
}

export const serverOptionsOf = ({ tools, web_ai, max_wait, reveal, whole_replies }: McpInput): ServerOptions => ({
  tools: [...toolsIn(tools), ...(web_ai ? webAiTools() : [])],
  maxWaitMs: parseDuration(max_wait),
  revealsSecrets: reveal,
  hasWholeReplies: whole_replies,
});

/** Runs `surf mcp`. To serve, it returns nothing, once the client has hung up. */
export async function runMcp(
  given: unknown,
  context: CommandContext,
  localFor: LocalCommandsFactory,
): Promise<McpReport | undefined> {
  const input = parseInput(commands.mcp, given);
  const options = serverOptionsOf(input);
  if (input.http && input.reveal) throw misuse('mcp', '--reveal works only on stdio.');
  if (input.scope && !input.http) throw misuse('mcp', '--scope goes with --http. On stdio, use --policy.');
  if (input.action === 'config') return (await import('./config/entry.ts')).printableEntry(input, context);
  if (input.action !== 'serve') return (await import('./config/install.ts')).installOrUninstall(input, context);
  if (input.client) throw misuse('mcp', 'A client is named only for config, install and uninstall.');
  if (input.http) throw misuse('mcp', 'The engine serves HTTP itself. For its address, run: surf mcp config --http');
  await serveStdio(options, context, localFor);
  return undefined;
}
