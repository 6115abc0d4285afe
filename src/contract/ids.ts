import type { CommandName } from './index.ts';

/** A kind of job other than a round, known by the prefix of its id. */
interface Kind {
  /** A round's id has no underscore, so it never has such a prefix. */
  prefix: `${string}_`;
  noun: string;
  /** For each command that takes a round's id, the command that takes this kind's id instead. */
  commands: { [Name in CommandName]?: CommandName };
}

const PANEL = 'p_';
const RUN = 'w_';
const BATCH = 'b_';

const kinds: Kind[] = [
  {
    prefix: PANEL,
    noun: 'panel',
    commands: {
      status: 'panel.status',
      show: 'panel.status',
      follow: 'panel.follow',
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
  {
    prefix: BATCH,
    noun: 'batch',
    commands: {
      status: 'batch.status',
      show: 'batch.status',
      result: 'batch.result',
      collected: 'batch.status',
      cancel: 'batch.cancel',
      retry: 'batch.retry',
    },
  },
];

/** A panel's id. It is made from that of its first round, with which the ids of its other rounds start. */
export const panelIdOf = (firstRoundId: string): string => PANEL + firstRoundId;
export const isPanelId = (id: string): boolean => id.startsWith(PANEL);
export const firstRoundIdOf = (panelId: string): string => panelId.slice(PANEL.length);

export function asksPanel({ provider, quorum, judge }: { provider?: unknown; quorum?: unknown; judge?: unknown }) {
  return (typeof provider === 'string' && provider.includes(',')) || quorum !== undefined || judge !== undefined;
}

export const isRunId = (id: string): boolean => id.startsWith(RUN);
export const runIdOf = (minted: string): string => RUN + minted;

export const isBatchId = (id: string): boolean => id.startsWith(BATCH);
export const batchIdOf = (digest: string): string => BATCH + digest;

export function kindOf(id: unknown): Kind | undefined {
  return typeof id === 'string' ? kinds.find(({ prefix }) => id.startsWith(prefix)) : undefined;
}

/** A job's kind and id, as they start a sentence: `Round ID`. */
export function nounAndId(id: string): string {
  return `${(kindOf(id)?.noun ?? 'round').replace(/^./, (first) => first.toUpperCase())} ${id}`;
}

/** The command that is meant: `status` with a panel's id is `panel.status`. */
export function commandFor(name: CommandName, input: unknown): CommandName {
  if (name === 'ask' && (input as { batch?: unknown } | undefined)?.batch !== undefined) return 'batch.ask';
  if (name === 'ask' && asksPanel(input ?? {})) return 'panel.ask';
  const { id, provider } = (input ?? {}) as { id?: unknown; provider?: unknown };
  // A panel's follow-up that names one site is a plain round.
  if (name === 'follow' && provider !== undefined) return asksPanel({ provider }) ? 'panel.follow' : name;
  return kindOf(id)?.commands[name] ?? name;
}

/** A new round's id. Ids sort by time, and mean nothing else. */
export function mintRoundId(): string {
  const random = Math.floor(Math.random() * 36 ** 8).toString(36);
  return `r${Date.now().toString(36)}${random.padStart(8, '0')}`;
}
