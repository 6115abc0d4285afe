import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { flagOf } from '../base/shell-quote.ts';
import type { ManifestEntry, Parameter } from '../contract/describe.ts';
import { isBrowserTopic } from '../contract/help-topics.ts';

/** The flags that name an element, in place of a leading `TARGET`. */
const ELEMENT_FLAGS = ['--ref', '--selector', '--into'];

const beforeDashes = (args: string[]): string[] => args.slice(0, args.includes('--') ? args.indexOf('--') : undefined);
const hasFlag = (args: string[], flag: string): boolean => beforeDashes(args).some((arg) => arg.split('=')[0] === flag);

/** As in `type [TARGET] <TEXT>`. */
const mayOmitTarget = ({ positionals }: ManifestEntry): boolean =>
  positionals.length > 1 && positionals[0]!.field === 'target';

/** A browser command's positional may be given as a flag instead: `go --url URL`. */
export function asFlags(entry: ManifestEntry, args: string[]): ManifestEntry {
  if (entry.runsIn === 'caller' || !isBrowserTopic(entry.topic)) return entry;
  const moved = entry.positionals.filter((parameter) => hasFlag(args, flagOf(parameter.field)));
  const isNamed = mayOmitTarget(entry) && ELEMENT_FLAGS.some((flag) => hasFlag(args, flag));
  return {
    ...entry,
    positionals: entry.positionals.slice(isNamed ? 1 : 0).filter((parameter) => !moved.includes(parameter)),
    flags: [
      ...moved.map((parameter) => ({ ...parameter, syntax: `${flagOf(parameter.field)} <VALUE>` })),
      ...entry.flags,
    ],
  };
}

/** A positional's syntax. Commander fills them from the left, so one after an optional one is optional too. */
export function syntaxOf(entry: ManifestEntry, { syntax }: Parameter, args: string[]): string {
  return mayOmitTarget(entry) && !hasFlag(args, '--help') ? `[${syntax.slice(1, -1)}]` : syntax;
}

/** Each positional with its value. A lone value is the text and not the target, if text is required or follows `--`. */
export function assignPositionals(
  entry: ManifestEntry,
  values: string[],
  args: string[],
): (readonly [Parameter, unknown])[] {
  const isText = entry.positionals[1]?.syntax.startsWith('<') || args.at(-2) === '--';
  const skipsTarget = mayOmitTarget(entry) && values.length === 1 && isText && !entry.positionals[1]!.isRepeated;
  return entry.positionals
    .slice(skipsTarget ? 1 : 0)
    .map((parameter, index) => [
      parameter,
      parameter.isRepeated && index < values.length ? values.slice(index) : values[index],
    ]);
}

const PATH_LIKE = /^(?!\w+:\/\/)(!\S+|\S*[/*]\S*|\S*\.\w+)$/;

/**
 * Repeats `--files` or `--file` before each further path that follows its value, as a shell's glob leaves them.
 * Otherwise the second would be taken for the prompt.
 */
export function withFileFlagsRepeated({ positionals, flags }: ManifestEntry, args: string[]): string[] {
  if (!positionals.some(({ field }) => field === 'prompt')) return args;
  const lists = flags.filter(({ field }) => field === 'files' || field === 'file').map(({ field }) => flagOf(field));
  const words = beforeDashes(args);
  const root = words
    .flatMap((word) => word.split(/(?<=^--files-root)=/))
    .find((_, at, all) => all[at - 1] === '--files-root');
  const isPath = (word: string): boolean =>
    /^[^-]/.test(word) && (PATH_LIKE.test(word) || existsSync(word) || existsSync(resolve(root ?? '', word)));
  let list: string | undefined;
  const expanded = words.flatMap((word, at) => {
    if (lists.includes(words[at - 1]!)) return word;
    if (list && isPath(word)) return [list, word];
    list = lists.find((flag) => word.split('=')[0] === flag);
    return word;
  });
  return [...expanded, ...args.slice(words.length)];
}
