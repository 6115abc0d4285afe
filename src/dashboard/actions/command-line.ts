import { shellWord } from '../../base/shell-quote.ts';

type Flags = Record<string, string | boolean | undefined>;

/** Prompts and labels are anyone's text, and the line is there to be pasted into a shell. */
const quoted = (word: string): string => (/^[\w@%+:,./-]+$/.test(word) ? word : shellWord(word));

function flag(name: string, value: Flags[string]): string[] {
  if (typeof value !== 'string') return value ? [`--${name}`] : [];
  return value ? [`--${name}`, quoted(value)] : [];
}

/** What to type for the same effect. */
export function commandLine(command: string, positionals: string[], flags: Flags = {}): string {
  const [given, options] = [positionals.map(quoted), Object.entries(flags).flatMap((entry) => flag(...entry))];
  const looksLikeFlag = positionals.some((word) => word.startsWith('-'));
  return ['surf', command, ...(looksLikeFlag ? [...options, '--', ...given] : [...given, ...options])].join(' ');
}
