import { resolve } from 'node:path';
import { Command, CommanderError } from 'commander';
import { SurfError } from '../contract/errors.ts';
import { manifest, type ManifestEntry } from '../contract/manifest.ts';
import { build } from '../contract/wire.ts';
import { print } from './terminal.ts';

export interface Parsed {
  entry: ManifestEntry;
  input: Record<string, unknown>;
}

const camelCase = (field: string): string => field.replaceAll(/_(.)/g, (_, letter: string) => letter.toUpperCase());

function declare(program: Command, entry: ManifestEntry, found: (parsed: Parsed) => void): void {
  const command = program.command(entry.name).description(entry.summary);
  for (const { syntax, description } of entry.positionals) command.argument(syntax, description);
  for (const { syntax, description } of entry.flags) command.option(syntax, description);
  command.option('--json', 'Print JSON').addHelpText('after', `\nExample:\n  ${entry.example}`);
  command.action(() => {
    const values = [
      ...entry.positionals.map((_, index) => command.args[index]),
      ...entry.flags.map(({ field }) => command.getOptionValue(camelCase(field)) as unknown),
    ];
    const given = [...entry.positionals, ...entry.flags].map(({ field, isPath }, index) => [
      field,
      isPath && values[index] ? resolve(values[index] as string) : values[index],
    ]);
    found({ entry, input: Object.fromEntries(given.filter(([, value]) => value !== undefined)) });
  });
}

/** Undefined when help or the version was asked for, and has been printed. */
export function parseArguments(args: string[]): Parsed | undefined {
  const program = new Command('surf')
    .description('Run prompts through the AI chat sites you are signed in to, as durable jobs.')
    .version(build.version)
    .enablePositionalOptions()
    .option('--json', 'Print JSON')
    .exitOverride()
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .configureOutput({ writeOut: (text) => print(text.trimEnd()), writeErr: () => {} })
    .addHelpText('after', `\nExample:\n  ${manifest[0]?.example}`);
  let parsed: Parsed | undefined;
  const named = manifest.find(({ name }) => name === args[0]);
  for (const entry of named ? [named] : manifest) declare(program, entry, (found) => (parsed = found));
  try {
    program.parse(args.length > 0 ? args : ['--help'], { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return undefined;
    const quoting =
      error.code === 'commander.excessArguments' && named?.positionals.some(({ field }) => field === 'prompt')
        ? ' Put the prompt in quotes.'
        : '';
    const message =
      error.code === 'commander.help' ? 'Name a command.' : error.message.replace(/^error: /, '').replaceAll('\n', ' ');
    throw new SurfError('bad_usage', message + quoting, { hint: `See: surf ${named ? `${named.name} ` : ''}--help` });
  }
  return parsed;
}
