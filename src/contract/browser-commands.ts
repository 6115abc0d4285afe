import { isAbsolute } from 'node:path';
import { isBrowserTopic } from './help-topics.ts';
import { fieldNamed } from './map-paths.ts';
import { parseInput } from './parse-input.ts';
import type { Command } from './define.ts';
import { fieldsOf } from './describe.ts';
import { SurfError } from '../base/errors.ts';
import { allCommands, commands } from './index.ts';

export const isBrowserCommand = ({ topic, example }: Command): boolean => example !== null && isBrowserTopic(topic);

/** The text that an agent or a script gets for an output. Undefined where it gets the JSON instead. */
export function textForPrograms(command: Command, output: unknown, input: unknown): string | undefined {
  return isBrowserCommand(command) && !command.prefersJson
    ? command.text(output, parseInput(command, input))
    : undefined;
}

/** The browser command that a program names in a request, by its name or an alias. */
export function browserCommandNamed(word: string, hint: string): Command {
  const dotted = word.replace(' ', '.');
  const command = allCommands.find(({ name, aliases }) => name === dotted || aliases?.includes(dotted));
  if (command && isBrowserCommand(command)) return command;
  throw new SurfError('bad_usage', `"${word}" is not a browser command.`, { hint });
}

/** A program's arguments as a command's fields: `fullPage` and `full-page` are `full_page`, and `noWait` is not `wait`. */
export function asFields(
  { input: { shape } }: Pick<Command, 'input'>,
  given: Record<string, unknown>,
): Record<string, unknown> {
  const pairs = Object.entries(given).flatMap(([key, value]): [string, unknown][] => {
    const field = fieldNamed(key);
    const isNegated =
      typeof value === 'boolean' && !(field in shape) && field.startsWith('no_') && field.slice(3) in shape;
    return value === null || value === undefined ? [] : [isNegated ? [field.slice(3), !value] : [field, value]];
  });
  return Object.fromEntries(pairs);
}

export const pathFieldsOf = (command: Pick<Command, 'input'>): { field: string; hasCommas?: boolean }[] =>
  Object.entries(fieldsOf(command)).flatMap(([field, { path, hasCommas }]) => (path ? { field, hasCommas } : []));

/** The paths that the `actions` of a batch would write, those of any batch among them included. */
export function batchOutputsOf(actions: unknown): string[] {
  return (commands.batch.input.shape.actions.safeParse(actions).data ?? []).flatMap(({ type, ...own }) => {
    const command = browserCommandNamed(type, 'See: surf --help-full');
    const input = asFields(command, own);
    if (command.name === 'batch') return batchOutputsOf(input.actions);
    return Object.entries(fieldsOf(command)).flatMap(([field, { path }]) =>
      path === 'out' && typeof input[field] === 'string' ? input[field] : [],
    );
  });
}

/** Refuses a relative path, for an interface that has no folder from which to resolve one. */
export function assertAbsolutePaths(command: Pick<Command, 'input'>, input: Record<string, unknown>): void {
  const isRelative = (path: unknown): boolean => typeof path === 'string' && !isAbsolute(path);
  for (const { field, hasCommas } of pathFieldsOf(command)) {
    const given = input[field];
    if ([hasCommas && typeof given === 'string' ? given.split(',') : given].flat().some(isRelative))
      throw new SurfError('bad_usage', `${field} must be a whole path: the engine does not share your folder.`);
  }
}
