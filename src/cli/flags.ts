import { Option, type Command } from 'commander';
import { flagOf } from '../base/shell-quote.ts';
import type { ManifestEntry, Parameter } from '../contract/describe.ts';

/** Declares a flag to Commander, which by itself keeps only the last of several values. */
export function declareFlag(
  command: Command,
  { field, syntax, description, isRepeated, isOn, isList, isIgnored }: Parameter,
): void {
  const twice = (): never => command.error(`${flagOf(field)} is given twice, with different values: give it once`);
  const merged = (value: string, earlier?: string): string => {
    if (earlier === undefined || earlier === value) return value;
    return isList ? `${earlier},${value}` : twice();
  };
  if (isRepeated) command.option(syntax, description, (value, earlier?: string[]) => [...(earlier ?? []), value]);
  else if (syntax.includes('<')) command.option(syntax, description, merged);
  else command.option(syntax, description);
  if (isIgnored) command.options.at(-1)!.hideHelp();
  if (!isOn) return;
  command.addOption(new Option(flagOf(field)).hideHelp());
  const seen = new Set<string>();
  for (const name of [flagOf(field).slice(2), syntax.slice(2)])
    command.on(`option:${name}`, () => seen.add(name).size > 1 && twice());
}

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
