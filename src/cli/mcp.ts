import { exitCodes } from '../base/errors.ts';
import type { Invocation } from './invocation.ts';
import { print, printJson, say } from './terminal.ts';

/** `surf mcp`: serves MCP on stdin and stdout or, with `config`, prints the entry for a client's file. */
export async function runMcp(input: unknown, invocation: Invocation): Promise<number> {
  const entry = await (await import('../mcp/index.ts')).serveOrConfigure(input, invocation);
  if (!entry) return exitCodes.ok;
  if (invocation.json) printJson(entry.json);
  else print(entry.text);
  for (const note of entry.notes) say(note);
  return exitCodes.ok;
}
