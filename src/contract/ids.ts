import type { CommandName } from './index.ts';

/** Something other than a round that has an id. */
interface Kind {
  /** No round's id has an underscore. */
  prefix: `${string}_`;
  noun: string;
  /** What stands in for each command that takes a round's id. */
  commands: { [Name in CommandName]?: CommandName };
}

const kinds: Kind[] = [];

export function kindOf(id: unknown): Kind | undefined {
  return typeof id === 'string' ? kinds.find(({ prefix }) => id.startsWith(prefix)) : undefined;
}

/** The command that is meant: `status` with a panel's id is `panel.status`. */
export function commandFor(name: CommandName, input: unknown): CommandName {
  const { id } = (input ?? {}) as { id?: unknown };
  return kindOf(id)?.commands[name] ?? name;
}
