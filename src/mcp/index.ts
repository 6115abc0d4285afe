import type { Invocation } from '../cli/invocation.ts';
import { print, printJson, say } from '../cli/terminal.ts';
import { Client } from '../client/index.ts';
import { mcp } from '../contract/setup/agents.ts';
import { browserAreas } from '../contract/help-topics.ts';
import { parseInput } from '../contract/define.ts';
import { parseDuration } from '../contract/duration.ts';
import { exitCodes, SurfError } from '../base/errors.ts';
import { browserTools } from './browser-tools.ts';
import { clientEntry } from './config.ts';
import { perceptionTools } from './perception-tools.ts';
import { roundTools } from './round-tools.ts';
import { serve } from './server.ts';
import type { Tool } from './tool.ts';
import { webAiTools } from './web-ai-tools.ts';

export function toolsIn(groups: string): Tool[] {
  const names = groups
    .split(',')
    .flatMap((name) => (name.trim() === 'all' ? ['rounds', 'browser', ...browserAreas] : name.trim()));
  const tools = names.flatMap((name) => (name === 'rounds' ? roundTools : browserTools(name, perceptionTools)));
  return [...new Map(tools.map((tool) => [tool.name, tool])).values()];
}

export async function runMcp(given: unknown, invocation: Invocation): Promise<number> {
  const input = parseInput(mcp, given);
  const tools = toolsIn(input.tools);
  if (input.action === 'config') {
    const { json, text, notes } = clientEntry(input, invocation.client.paths.home);
    if (invocation.json) printJson(json);
    else print(text);
    for (const note of notes) say(note);
    return exitCodes.ok;
  }
  if (input.client) throw new SurfError('bad_usage', 'A client is named only for: surf mcp config CLIENT');
  const client = new Client({ ...invocation.client.configuration, hidesSecrets: !input.reveal || undefined });
  await serve([...tools, ...(input.web_ai ? webAiTools() : [])], parseDuration(input.max_wait), {
    ...invocation,
    client,
  });
  return exitCodes.ok;
}
