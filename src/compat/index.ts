import { parseInput } from '../contract/parse-input.ts';
import { inspectSpellings } from './pages/inspect.ts';
import { lookSpellings } from './pages/look.ts';
import { targetSpellings } from './pages/targets.ts';
import type { Host, CompatCommand, CompatResult, ErrorStyle } from './compat-command.ts';
import { surfCli } from './surf-cli/index.ts';
import { webAiErrorStyle } from './web-ai/envelope.ts';
import { webAi } from './web-ai/index.ts';
import { webgpt } from './webgpt/index.ts';

/** Every compat command. Each tool that they come from has a folder here. */
export const spellings: CompatCommand[] = [
  ...webgpt,
  ...surfCli,
  ...webAi,
  ...lookSpellings,
  ...targetSpellings,
  ...inspectSpellings,
];

export function errorStyleOf(name: string, json: boolean): ErrorStyle | undefined {
  return name.split(' ')[0] === 'web-ai' ? webAiErrorStyle(json) : undefined;
}

export const compatCommandNamed = (name: string): CompatCommand | undefined =>
  spellings.find((command) => command.name === name);

export async function runCompatCommand(name: string, input: unknown, host: Host): Promise<CompatResult> {
  const command = compatCommandNamed(name)!;
  return command.run(parseInput(command, input), host);
}
