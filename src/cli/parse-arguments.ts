import { Command, CommanderError } from 'commander';
import { withAbsolutePaths } from '../client/paths.ts';
import type { ManifestEntry, Parameter } from '../contract/describe.ts';
import { parseDuration } from '../contract/duration.ts';
import { build } from '../contract/protocol.ts';
import { withoutTimeZone } from '../contract/times.ts';
import { allEntries, entryNamed } from './catalogue.ts';
import { declareFlag, gatherUnknownFlags } from './flags.ts';
import { normalizeArguments } from './normalize-arguments.ts';
import { asFlags, assignPositionals, syntaxOf, withFileFlagsRepeated } from './positionals.ts';
import { print } from './terminal.ts';
import { assertNoCommonMistake, usageErrorOf } from './usage-errors.ts';
import { globalFlags } from './global-flags.ts';

export interface Parsed {
  entry: ManifestEntry;
  input: Record<string, unknown>;
}

const camelCase = (field: string): string => field.replaceAll(/_(.)/g, (_, letter: string) => letter.toUpperCase());

/** A parameter's value. An empty one, or the next flag in its place, is refused as an unset shell variable. */
function valueOf(command: Command, parameter: Parameter, given: unknown): unknown {
  const { field, syntax, mayBeEmpty } = parameter;
  if (Array.isArray(given)) return given.flatMap((one) => valueOf(command, parameter, one));
  if (typeof given !== 'string' || field === 'prompt') return given;
  const isNextFlag = syntax.startsWith('-') && command.options.some(({ long }) => long === given);
  if ((given === '' && !mayBeEmpty) || isNextFlag) command.error(`${syntax} needs a value`);
  // A bare number is milliseconds here and seconds for a round, so a unit is the form that is right everywhere.
  if (syntax.endsWith('<MS>') && /[a-z]$/.test(given)) return parseDuration(given) || given;
  return field === 'since' && syntax.endsWith('<TIME>') ? withoutTimeZone(given) : given;
}

function declare(program: Command, entry: ManifestEntry, args: string[], found: (parsed: Parsed) => void): void {
  const command = program.command(wordsOf(entry)[0]!).name(entry.name).description(entry.summary);
  if (entry.aliases) command.addHelpText('after', `\nAlso spelt: ${entry.aliases.join(', ')}`);
  for (const parameter of entry.positionals) command.argument(syntaxOf(entry, parameter, args), parameter.description);
  for (const parameter of entry.flags) declareFlag(command, parameter);
  const after = `\nEvery command also takes ${globalFlags.join(', ')}.\n\nExample:\n  ${entry.example}`;
  command.option('--json', 'Print JSON').addHelpText('after', after);
  command.action(() => {
    const given = [
      ...assignPositionals(entry, command.args, args),
      ...entry.flags.map((parameter) => [parameter, command.getOptionValue(camelCase(parameter.field))] as const),
    ].filter(([, value]) => value !== undefined);
    const fields = given.map(([parameter, value]) => [parameter.field, valueOf(command, parameter, value)]);
    const paths = [...entry.positionals, ...entry.flags].flatMap(({ field, isPath, isRepeated, hasCommas }) =>
      isPath ? { field, hasCommas: hasCommas ?? isRepeated } : [],
    );
    found({
      entry,
      input: withAbsolutePaths(Object.fromEntries(fields), paths, '.', { keepsDash: true, hasSides: true }),
    });
  });
}

const wordsOf = ({ name }: ManifestEntry): string[] => name.split(' ');

/** Commands that list their family of commands when they are given no arguments. */
const GROUPS = ['scroll', 'wait', 'dialog', 'emulate'];

const VERSION_FLAGS = ['-V', '--version'];

/** Parses a command line. Undefined if it asked for help or the version, which has then been printed. */
export async function parseArguments(typed: string[]): Promise<Parsed | undefined> {
  const given = normalizeArguments(typed[0] === 'help' ? [...typed.slice(1), '--help'] : typed);
  const named = given.length === 1 && GROUPS.includes(given[0]!) ? undefined : entryNamed(given);
  const help = named ? undefined : (await import('./help.ts')).helpFor(given);
  if (help !== undefined) {
    print(help);
    return undefined;
  }
  // With no command named, the others are there for Commander to suggest.
  const others = named || VERSION_FLAGS.includes(given[0]!) ? [] : allEntries();
  const entries = named ? [named] : others.filter((entry) => wordsOf(entry).length === 1);
  const rest = named && withFileFlagsRepeated(named, gatherUnknownFlags(named, given.slice(wordsOf(named).length)));
  const args = rest ? [named.name, ...rest] : given;
  const program = new Command('surf')
    .version(build.version, VERSION_FLAGS.join(', '), 'Print the version')
    .helpOption('-h, --help', 'Print this help')
    .enablePositionalOptions()
    .option('--json', 'Print JSON')
    .exitOverride()
    .configureOutput({ writeOut: (text) => print(text.trimEnd()), writeErr: () => {} });
  let parsed: Parsed | undefined;
  for (const entry of entries.filter(({ name }, index) => entries.findIndex((one) => one.name === name) === index))
    declare(program, asFlags(entry, args), args, (found) => (parsed = found));
  try {
    program.parse(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    throw usageErrorOf(error, named, args);
  }
  if (parsed) assertNoCommonMistake(parsed.entry.name, parsed.input);
  return parsed;
}
