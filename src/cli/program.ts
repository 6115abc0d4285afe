import { existsSync } from 'node:fs';
import { resolve, sep } from 'node:path';
import { Command, CommanderError, Option } from 'commander';
import type { ManifestEntry, Parameter } from '../contract/describe.ts';
import { SurfError } from '../contract/errors.ts';
import { manifest } from '../contract/manifest.ts';
import { build } from '../contract/wire.ts';
import { STANDARD_STREAM } from './inputs.ts';
import { asFlags, placed, syntaxOf } from './positionals.ts';
import { print } from './terminal.ts';
import { inOurWords } from './words.ts';

export interface Parsed {
  entry: ManifestEntry;
  input: Record<string, unknown>;
}

const camelCase = (field: string): string => field.replaceAll(/_(.)/g, (_, letter: string) => letter.toUpperCase());

/** From the caller's folder, which the engine does not share. A closing slash stays: it says that a folder is meant. */
function absolute(path: string): string {
  return path === STANDARD_STREAM ? path : resolve(path) + (path.endsWith(sep) ? sep : '');
}

/** An unset shell variable leaves a flag with an empty value or, unquoted, with the next flag for one. */
function valueOf(command: Command, parameter: Parameter, given: unknown): unknown {
  const { field, syntax, isPath, mayBeEmpty, hasCommas } = parameter;
  if (Array.isArray(given)) return given.flatMap((one) => valueOf(command, parameter, one));
  if (typeof given !== 'string' || field === 'prompt') return given;
  if ((given === '' && !mayBeEmpty) || command.options.some(({ long }) => long === given))
    command.error(`${syntax} needs a value`);
  if (hasCommas && !existsSync(given)) return given.split(',').map(absolute);
  return isPath ? absolute(given) : given;
}

function declare(program: Command, entry: ManifestEntry, args: string[], found: (parsed: Parsed) => void): void {
  const command = program.command(wordsOf(entry)[0]!).name(entry.name).description(entry.summary);
  for (const parameter of entry.positionals) command.argument(syntaxOf(entry, parameter, args), parameter.description);
  for (const { syntax, description, isRepeated, isOn } of entry.flags) {
    if (isRepeated) command.option(syntax, description, (value, earlier?: string[]) => [...(earlier ?? []), value]);
    else command.option(syntax, description);
    if (isOn) command.addOption(new Option(syntax.replace('--no-', '--')).hideHelp());
  }
  command.option('--json', 'Print JSON').addHelpText('after', `\nExample:\n  ${entry.example}`);
  command.action(() => {
    const given = [
      ...placed(entry, command.args, args),
      ...entry.flags.map((parameter) => [parameter, command.getOptionValue(camelCase(parameter.field))] as const),
    ].filter(([, value]) => value !== undefined);
    const fields = given.map(([parameter, value]) => [parameter.field, valueOf(command, parameter, value)]);
    found({ entry, input: Object.fromEntries(fields) });
  });
}

/** Commander's complaint as a sentence, with the likely cause where a prompt is involved. */
function explain({ code, message }: CommanderError, entry: ManifestEntry | undefined): string {
  if (code === 'commander.help') return 'Name a command.';
  const [complaint = '', suggestion] = message.replace(/^error: /, '').split('\n(');
  const sentence = complaint.replace(/^./, (first) => first.toUpperCase()).replace(/\.?$/, '.');
  if (suggestion) return `${sentence} ${suggestion.replace(/\)$/, '')}`;
  if (!entry?.positionals.some(({ field }) => field === 'prompt')) return sentence;
  if (code === 'commander.excessArguments') return `${sentence} Put the prompt in quotes.`;
  const isProse = code === 'commander.unknownOption' && /'-[^=]*\s/.test(complaint);
  return isProse ? 'A prompt that starts with a dash goes last, after "--".' : sentence;
}

const wordsOf = ({ name }: ManifestEntry): string[] => name.split(' ');

/** Our own commands win, and finding one loads nothing more. */
async function entriesFor(args: string[]): Promise<{ named?: ManifestEntry; entries: ManifestEntry[] }> {
  const isNamed = (entry: ManifestEntry): boolean => wordsOf(entry).every((word, index) => word === args[index]);
  const entries = manifest.some(isNamed)
    ? manifest
    : [...manifest, ...(await import('../compat/manifest.ts')).manifest];
  const named = entries.find(isNamed);
  const family = entries.filter((entry) => wordsOf(entry)[0] === args[0]);
  return { named, entries: named ? [named] : family.length > 0 ? family : entries };
}

/** A first word that several commands share lists them, unless a wrong second one follows. */
function familyArguments(given: string[], entries: ManifestEntry[]): string[] {
  const [first, second = '--help'] = given;
  if (!entries.every((entry) => wordsOf(entry)[0] === first)) return given;
  if (['--help', '-h', 'help'].includes(second)) return ['--help'];
  const words = entries.map((entry) => wordsOf(entry).slice(1).join(' '));
  throw new SurfError('bad_usage', `After ${first} comes one of: ${words.join(', ')}.`, {
    hint: `See: surf ${first} --help`,
  });
}

/** Undefined when help or the version was asked for, and has been printed. */
export async function parseArguments(typed: string[]): Promise<Parsed | undefined> {
  const given = inOurWords(typed);
  const { named, entries } = await entriesFor(given);
  const args = named ? [named.name, ...given.slice(wordsOf(named).length)] : familyArguments(given, entries);
  const program = new Command('surf')
    .description('Run prompts through the AI chat sites you are signed in to, as durable jobs.')
    .version(build.version, '-V, --version', 'Print the version')
    .helpOption('-h, --help', 'Print this help')
    .helpCommand('help [COMMAND]', "Print a command's flags and an example.")
    .enablePositionalOptions()
    .option('--json', 'Print JSON')
    .exitOverride()
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .configureOutput({ writeOut: (text) => print(text.trimEnd()), writeErr: () => {} })
    .addHelpText('after', `\nExample:\n  ${manifest[0]?.example}`);
  let parsed: Parsed | undefined;
  for (const entry of entries) declare(program, asFlags(entry, args), args, (found) => (parsed = found));
  try {
    program.parse(args.length > 0 ? args : ['--help'], { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    throw new SurfError('bad_usage', explain(error, named), {
      hint: `See: surf ${named ? `${named.name} ` : ''}--help`,
    });
  }
  return parsed;
}
