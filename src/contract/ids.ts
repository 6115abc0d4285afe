import type { CommandName } from './index.ts';

/** Something other than a round that has an id. */
interface Kind {
  /** No round's id has an underscore. */
  prefix: `${string}_`;
  noun: string;
  /** What stands in for each command that takes a round's id. */
  commands: { [Name in CommandName]?: CommandName };
}

const PANEL = 'p_';
const RUN = 'w_';

const kinds: Kind[] = [
  {
    prefix: PANEL,
    noun: 'panel',
    commands: {
      status: 'panel.status',
      show: 'panel.status',
      result: 'panel.result',
      collected: 'panel.collected',
      watch: 'panel.watch',
      cancel: 'panel.cancel',
    },
  },
  {
    prefix: RUN,
    noun: 'workflow run',
    commands: {
      status: 'workflow.status',
      show: 'workflow.show',
      result: 'workflow.result',
      collected: 'workflow.status',
      watch: 'workflow.watch',
      cancel: 'workflow.cancel',
    },
  },
];

/** The ids of a panel's other rounds start with that of its first. */
export const panelIdOf = (firstRoundId: string): string => PANEL + firstRoundId;
export const isPanelId = (id: string): boolean => id.startsWith(PANEL);
export const firstRoundIdOf = (panelId: string): string => panelId.slice(PANEL.length);

export function asksPanel({ provider, quorum, judge }: { provider?: unknown; quorum?: unknown; judge?: unknown }) {
  return (typeof provider === 'string' && provider.includes(',')) || quorum !== undefined || judge !== undefined;
}

export const isRunId = (id: string): boolean => id.startsWith(RUN);
export const runIdOf = (minted: string): string => RUN + minted;

export function kindOf(id: unknown): Kind | undefined {
  return typeof id === 'string' ? kinds.find(({ prefix }) => id.startsWith(prefix)) : undefined;
}

/** As it starts a sentence: `Round ID`. */
export function nounAndId(id: string): string {
  return `${(kindOf(id)?.noun ?? 'round').replace(/^./, (first) => first.toUpperCase())} ${id}`;
}

/** The command that is meant: `status` with a panel's id is `panel.status`. */
export function commandFor(name: CommandName, input: unknown): CommandName {
  if (name === 'ask' && asksPanel(input ?? {})) return 'panel.ask';
  const { id } = (input ?? {}) as { id?: unknown };
  return kindOf(id)?.commands[name] ?? name;
}
