import type { CommanderError } from 'commander';
import type { ManifestEntry } from '../contract/describe.ts';
import { SurfError } from '../base/errors.ts';

/** Words that are often tried as commands. The nearest spelling would mislead: `restart` is not `restore`. */
const GUESSES = new Map([
  ['list', 'surf rounds'],
  ['ls', 'surf rounds'],
  ['jobs', 'surf rounds'],
  ['restart', 'surf down && surf up'],
  ['version', 'surf --version'],
  ['run', 'surf do WORKFLOW'],
]);

/** What is likely to be wrong, with a command that takes a prompt. */
function adviceOnPrompt(code: string, complaint: string, { flags }: ManifestEntry, args: string[]): string | undefined {
  if (code === 'commander.excessArguments') {
    const list = flags.find(({ isRepeated, syntax }) => isRepeated && args.includes(syntax.split(' ')[0]!));
    const each = list ? `, and each value of ${list.syntax.split(' ')[0]} too, with the flag before every one` : '';
    return `${complaint} Put the prompt in quotes${each}.`;
  }
  if (code !== 'commander.unknownOption') return undefined;
  if (/'-[^=]*\s/.test(complaint)) return 'A prompt that starts with a dash goes last, after "--".';
  if (/'(--prompt|--message|-p)['=]/.test(complaint)) return `${complaint} The prompt needs no flag.`;
  const waits = complaint.includes("'--wait'") && flags.some(({ field }) => field === 'detach');
  return waits ? `${complaint} It waits unless it is given --detach.` : undefined;
}

/** Commander's complaint as a sentence, with its likely cause and the next step. */
export function refusalOf(error: CommanderError, entry: ManifestEntry | undefined, args: string[]): SurfError {
  const refusal = (message: string, hint = `See: surf ${entry ? `${entry.name} ` : ''}--help`) =>
    new SurfError('bad_usage', message, { hint });
  if (error.code === 'commander.help') return refusal('Name a command.');
  const [said = '', suggestion] = error.message.replace(/^error: /, '').split('\n(');
  const complaint = said.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, '.');

  if (error.code === 'commander.unknownCommand') {
    const [word = ''] = args;
    const meant = /\s/.test(word) ? 'surf ask PROMPT' : GUESSES.get(word);
    if (meant) return refusal(complaint, `Run: ${meant}`);
    if (!suggestion) return refusal(complaint, 'See `surf --help`, or search the commands: surf --find TERM');
  }
  const takesPrompt = entry?.positionals.some(({ field }) => field === 'prompt');
  const advice = takesPrompt ? adviceOnPrompt(error.code, complaint, entry!, args) : undefined;
  return refusal(advice ?? (suggestion ? `${complaint} ${suggestion.replace(/\)$/, '')}` : complaint));
}

const ROUND_ID = /^([pw]_)?r[\da-z]{16}$/;

/** Slips that the grammar allows, and that would wait for the wrong thing: an element, or a prompt on stdin. */
export function assertNoSlip(name: string, input: Record<string, unknown>): void {
  const [word] = [input.duration, input.words].flat();
  if (name === 'wait' && typeof word === 'string' && ROUND_ID.test(word))
    throw new SurfError('bad_usage', '`wait` is for a page.', { hint: `Run: surf result ${word} --wait` });
  if (name === 'follow' && /\s/.test(input.id as string))
    throw new SurfError('bad_usage', "The round's id comes first: surf follow ID PROMPT", {
      hint: 'List the rounds: surf rounds',
    });
}
