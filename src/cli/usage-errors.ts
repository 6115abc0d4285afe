import type { CommanderError } from 'commander';
import { SurfError } from '../base/errors.ts';
import type { ManifestEntry } from '../contract/describe.ts';

/** Words that are often tried as commands. The nearest spelling would mislead: `restart` is not `restore`. */
const SUGGESTIONS = new Map([
  ['list', 'surf rounds'],
  ['ls', 'surf rounds'],
  ['jobs', 'surf rounds'],
  ['restart', 'surf down && surf up'],
  ['version', 'surf --version'],
  ['run', 'surf do WORKFLOW'],
]);

/** Advice on a usage error of a command that takes a prompt. */
function adviceOnPrompt(code: string, message: string, { flags }: ManifestEntry, args: string[]): string | undefined {
  if (code === 'commander.excessArguments') {
    const list = flags.find(({ isRepeated, syntax }) => isRepeated && args.includes(syntax.split(' ')[0]!));
    const each = list ? `, and each value of ${list.syntax.split(' ')[0]} too, with the flag before every one` : '';
    return `${message} Put the prompt in quotes${each}.`;
  }
  if (code !== 'commander.unknownOption') return undefined;
  if (/'-[^=]*\s/.test(message)) return 'A prompt that starts with a dash goes last, after "--".';
  if (/'(--prompt|--message|-p)['=]/.test(message)) return `${message} The prompt needs no flag.`;
  const waits = message.includes("'--wait'") && flags.some(({ field }) => field === 'detach');
  return waits ? `${message} It waits unless it is given --detach.` : undefined;
}

/** Commander's error as a sentence, with its likely cause and the next step. */
export function usageErrorOf(error: CommanderError, entry: ManifestEntry | undefined, args: string[]): SurfError {
  const usageError = (message: string, hint = `See: surf ${entry ? `${entry.name} ` : ''}--help`) =>
    new SurfError('bad_usage', message, { hint });
  if (error.code === 'commander.help') return usageError('Name a command.');
  const [said = '', suggestion] = error.message.replace(/^error: /, '').split('\n(');
  const message = said.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, '.');

  if (error.code === 'commander.unknownCommand') {
    const [word = ''] = args;
    const meant = /\s/.test(word) ? 'surf ask PROMPT' : SUGGESTIONS.get(word);
    if (meant) return usageError(message, `Run: ${meant}`);
    if (!suggestion) return usageError(message, 'See `surf --help`, or search the commands: surf --find TERM');
  }
  const takesPrompt = entry?.positionals.some(({ field }) => field === 'prompt');
  const advice = takesPrompt ? adviceOnPrompt(error.code, message, entry!, args) : undefined;
  return usageError(advice ?? (suggestion ? `${message} ${suggestion.replace(/\)$/, '')}` : message));
}

const ROUND_ID = /^([pw]_)?r[\da-z]{16}$/;

/** Refuses mistakes that parse, but would wait for the wrong thing: an element, or a prompt on stdin. */
export function assertNoCommonMistake(name: string, input: Record<string, unknown>): void {
  const [word] = [input.duration, input.words].flat();
  if (name === 'wait' && typeof word === 'string' && ROUND_ID.test(word))
    throw new SurfError('bad_usage', '`wait` is for a page.', { hint: `Run: surf result ${word} --wait` });
  if (name === 'follow' && /\s/.test(input.id as string))
    throw new SurfError('bad_usage', "The round's id comes first: surf follow ID PROMPT", {
      hint: 'For your latest, the id may be "last": surf follow last PROMPT',
    });
}
