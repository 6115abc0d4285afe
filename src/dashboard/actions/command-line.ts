import { shellQuote } from '../../base/shell-quote.ts';

type Flags = Record<string, string | string[] | boolean | undefined>;

/** Quotes a word for a shell, since the line is for pasting and a prompt or label can be any text. */
const quoted = (word: string): string => (/^[\w@%+:,./-]+$/.test(word) ? word : shellQuote(word));

function flag(field: string, value: Flags[string]): string[] {
  if (Array.isArray(value)) return value.flatMap((one) => flag(field, one));
  const name = field.replaceAll('_', '-');
  if (typeof value !== 'string') return value ? [`--${name}`] : [];
  return value ? [`--${name}`, quoted(value)] : [];
}

/** The command line that has the same effect as an action. */
export function commandLine(command: string, positionals: string[], flags: Flags = {}): string {
  const [given, options] = [positionals.map(quoted), Object.entries(flags).flatMap((entry) => flag(...entry))];
  const looksLikeFlag = positionals.some((word) => word.startsWith('-'));
  return ['surf', command, ...(looksLikeFlag ? [...options, '--', ...given] : [...given, ...options])].join(' ');
}
