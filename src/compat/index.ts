import { parseInput } from '../contract/define.ts';
import { inspectSpellings } from './pages/inspect.ts';
import { lookSpellings } from './pages/look.ts';
import { targetSpellings } from './pages/targets.ts';
import type { Host, Manner, CompatCommand } from './compat-command.ts';
import { surfCli } from './surf-cli/index.ts';
import { webAiManner } from './web-ai/envelope.ts';
import { webAi } from './web-ai/index.ts';
import { webgpt } from './webgpt/index.ts';

/** One folder a manual. */
export const spellings: CompatCommand[] = [
  ...webgpt,
  ...surfCli,
  ...webAi,
  ...lookSpellings,
  ...targetSpellings,
  ...inspectSpellings,
];

export function mannerOf(name: string, json: boolean): Manner | undefined {
  return name.split(' ')[0] === 'web-ai' ? webAiManner(json) : undefined;
}

export function runSpelling(name: string, input: unknown, host: Host): Promise<number> {
  const spelling = spellings.find((one) => one.name === name)!;
  return spelling.run(parseInput(spelling, input), host);
}
