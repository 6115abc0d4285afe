import { parseInput } from '../contract/define.ts';
import type { Host, Spelling } from './spelling.ts';
import { webgpt } from './webgpt/index.ts';

/** One folder a manual. */
export const spellings: Spelling[] = [...webgpt];

export function runSpelling(name: string, input: unknown, host: Host): Promise<number> {
  const spelling = spellings.find((one) => one.name === name)!;
  return spelling.run(parseInput(spelling, input), host);
}
