import { parseInput } from '../contract/parse-input.ts';
import { assertPermitted } from '../home/access/index.ts';
import type { CompatCommand, CompatResult, ErrorStyle, Host } from './compat-command.ts';
import { cursor } from './cursor-browser.ts';
import { inspectCommands } from './pages/inspect.ts';
import { readCommands } from './pages/read.ts';
import { reset } from './pages/reset.ts';
import { tabCommands } from './pages/tabs.ts';
import { surfCli } from './surf-cli/index.ts';
import { webAiErrorStyle } from './web-ai/errors.ts';
import { webAi } from './web-ai/index.ts';
import { webgpt } from './webgpt/index.ts';

/** Every compat command. Each tool that they come from has a folder here. */
export const compatCommands: CompatCommand[] = [
  ...webgpt,
  ...cursor,
  ...surfCli,
  ...webAi,
  ...readCommands,
  ...tabCommands,
  ...inspectCommands,
  reset,
];

export function errorStyleOf(name: string, json: boolean): ErrorStyle | undefined {
  return name.split(' ')[0] === 'web-ai' ? webAiErrorStyle(json) : undefined;
}

export const compatCommandNamed = (name: string): CompatCommand | undefined =>
  compatCommands.find((command) => command.name === name);

export async function runCompatCommand(name: string, input: unknown, host: Host): Promise<CompatResult> {
  const command = compatCommandNamed(name)!;
  const parsed = parseInput(command, input);
  await assertPermitted(host.client.configuration, command, parsed);
  return command.run(parsed, host);
}
