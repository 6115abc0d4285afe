import { entriesCalled } from './catalogue.ts';

/** The flags that may stand before a command, as in `surf --session research read`. Each takes a value. */
const LEADING = ['--session', '--tab-id', '--tab', '--window-id', '--profile'];

const nameFor = (word: string): string | undefined =>
  entriesCalled(word).find(({ name, aliases }) => name === word || aliases?.includes(word))?.name;

/** The arguments, led by the command's own name. `scroll top` is `scroll.top`, and `nav` is `go`. */
export function inOurWords(args: string[]): string[] {
  let start = 0;
  while (LEADING.includes(args[start]?.split('=')[0] ?? '')) start += args[start]!.includes('=') ? 1 : 2;
  const [first, ...rest] = args.slice(start);
  if (first === undefined) return args;
  const dotted = nameFor(`${first}.${rest[0]}`);
  return [dotted ?? nameFor(first) ?? first, ...args.slice(0, start), ...rest.slice(dotted ? 1 : 0)];
}
