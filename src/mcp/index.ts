import type { Invocation } from '../cli/invocation.ts';
import { print, printJson, say } from '../cli/terminal.ts';
import { mcp } from '../contract/agents.ts';
import { parseInput } from '../contract/define.ts';
import { parseDuration } from '../contract/duration.ts';
import { exitCodes, SurfError } from '../contract/errors.ts';
import { clientEntry } from './config.ts';
import { roundTools } from './round-tools.ts';
import { serve } from './server.ts';
import { webAiTools } from './web-ai-tools.ts';

export async function runMcp(given: unknown, invocation: Invocation): Promise<number> {
  const input = parseInput(mcp, given);
  if (input.action === 'config') {
    const { json, text, notes } = clientEntry(input, invocation.client.paths.home);
    if (invocation.json) printJson(json);
    else print(text);
    for (const note of notes) say(note);
    return exitCodes.ok;
  }
  if (input.client) throw new SurfError('bad_usage', 'A client is named only for: surf mcp config CLIENT');
  await serve([...roundTools, ...(input.web_ai ? webAiTools() : [])], parseDuration(input.max_wait), invocation);
  return exitCodes.ok;
}
