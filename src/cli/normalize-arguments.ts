import { flagOf } from '../base/shell-quote.ts';
import { entriesCalled, entryNamed } from './catalogue.ts';

/** The flags that may stand before a command, as in `surf --session research read`. Each takes a value. */
const LEADING = ['--session', '--tab-id', '--tab', '--window-id', '--profile'];

const nameFor = (word: string): string | undefined =>
  entriesCalled(word).find(({ name, aliases }) => name === word || aliases?.includes(word))?.name;

/** The flags at the start, the word after them, and the rest. */
function split(args: string[]): [flags: string[], word: string | undefined, rest: string[]] {
  let start = 0;
  while (LEADING.includes(args[start]?.split('=')[0] ?? '')) start += args[start]!.includes('=') ? 1 : 2;
  return [args.slice(0, start), args[start], args.slice(start + 1)];
}

/** Whether the arguments of `search` have a flag that only `web.search` takes. */
function hasWebSearchFlag(args: string[]): boolean {
  const flagsOf = (name: string): string[] => entryNamed([name])!.flags.map(({ field }) => flagOf(field));
  const given = args.slice(0, args.includes('--') ? args.indexOf('--') : undefined).map((arg) => arg.split('=')[0]!);
  const unknown = given.filter((arg) => arg.startsWith('--') && arg !== '--json' && !flagsOf('search').includes(arg));
  return unknown.some((flag) => flagsOf('web.search').includes(flag));
}

/** Puts the command's own name first in the arguments: `scroll top` becomes `scroll.top`, and `nav` becomes `go`. */
export function normalizeArguments(args: string[]): string[] {
  const [flags, first, rest] = split(args);
  if (first === undefined) return args;
  const [between, second, after] = split(rest);
  const dotted = nameFor(`${first}.${second}`);
  if (first === 'search' && hasWebSearchFlag(rest)) return ['web.search', ...flags, ...rest];
  return dotted ? [dotted, ...flags, ...between, ...after] : [nameFor(first) ?? first, ...flags, ...rest];
}
