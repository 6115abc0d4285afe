import { SurfError } from '../base/errors.ts';
import type { CommandContext } from '../client/caller.ts';
import { parseDuration } from '../contract/duration.ts';
import { browserTopics } from '../contract/help-topics.ts';
import { commands } from '../contract/index.ts';
import { parseInput } from '../contract/parse-input.ts';
import { browserTools } from './browser-tools.ts';
import { clientEntry } from './client-entry.ts';
import { moreTool } from './paging.ts';
import { roundTools } from './round-tools.ts';
import { researchTools, searchTools } from './search-tools.ts';
import { serve } from './server.ts';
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

/** Serves until the client hangs up. With the action `config`, returns the entry for the client's file instead. */
export async function serveOrConfigure(
  given: unknown,
  { client, signal, folder, local }: CommandContext,
): Promise<ReturnType<typeof clientEntry> | undefined> {
  const input = parseInput(commands.mcp, given);
  const tools = [...toolsIn(input.tools), ...(input.web_ai ? webAiTools() : [])];
  if (input.action === 'config') return clientEntry(input, client.paths.home);
  if (input.client) throw new SurfError('bad_usage', 'A client is named only for: surf mcp config CLIENT');
  const configuration = { ...client.configuration, via: 'mcp' as const, hidesSecrets: !input.reveal || undefined };
  await serve(tools, parseDuration(input.max_wait), configuration, { signal, folder, local });
  return undefined;
}
