import type { ManifestEntry } from '../contract/describe.ts';

/** Rewrites each flag that the command does not declare as a value of its `gathers` flag, if it has one. */
export function gatherUnknownFlags({ flags }: ManifestEntry, args: string[]): string[] {
  const gatherer = flags.find(({ gathers }) => gathers);
  if (!gatherer) return args;
  const known = ['--json', '--help', ...flags.flatMap(({ syntax }) => syntax.match(/--[\w-]+/) ?? [])];
  const words: string[] = [];
  for (let index = 0; index < args.length; index++) {
    const word = args[index]!;
    const [flag = ''] = word.split('=');
    if (word === '--') return [...words, ...args.slice(index)];
    if (!/^--[\w-]+$/.test(flag) || known.includes(flag)) {
      words.push(word);
      continue;
    }
    const hasValue = flag === word && index + 1 < args.length && !/^--[a-z][\w-]*(=|$)/i.test(args[index + 1]!);
    words.push(`--${gatherer.field}=${word.slice(2)}${hasValue ? `=${args[++index]}` : ''}`);
  }
  return words;
}
