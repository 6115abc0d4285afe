import { z } from 'zod';
import { asJson } from './text.ts';
import type { Runtime, Traits } from './traits.ts';

/** Everything about a command but its name, which is its key in the feature's map. */
export interface Declaration<
  Input extends z.ZodObject = z.ZodObject,
  Output = unknown,
  Update = unknown,
> extends Traits {
  /** Other words for it on the command line. */
  aliases?: readonly string[];
  summary: string;
  /** Null for an internal command, which help and the command line do not offer. */
  example: string | null;
  /** The input fields that the command line takes by position, in order. */
  positionals?: readonly string[];
  input: Input;
  output: z.ZodType<Output>;
  /** What it reports while it runs. */
  update?: z.ZodType<Update>;
  runsIn: Runtime;
  /** Whether it uses stored rounds or runs. The daemon then first checks the store, which waits for Redis. */
  needsStore: boolean | ((input: Record<string, unknown>) => boolean);
  /** Its output for a person. The process that runs the command renders it, so the command line loads no code for it. */
  text(output: NoInfer<Output>, input: z.output<Input>): string;
  updateText?(update: NoInfer<Update>): string;
  /** A browser command whose output agents and scripts get as JSON, and not as its text. */
  prefersJson?: boolean;
  /** A browser command that `activity` leaves out. */
  isUnlisted?: boolean;
  /** The tab that it names becomes the one that a workflow's later steps use. */
  choosesTab?: boolean;
  /** It is run for what it prints, so `do 'COMMAND | ask …'` sends that as the round's context. */
  printsContent?: boolean | ((input: Record<string, unknown>) => boolean);
  /** It may queue a round, under its `key`. A workflow gives it the step's, so that a repeat finds the same round. */
  mayQueueRound?: boolean;
  /** It leads to a job, which `last` then means to its caller. `rounds` is a round, a panel or a batch. */
  starts?: 'rounds' | 'run';
  /** It must work although a setting is wrong, so the command line reads only SURF_HOME for it. */
  ignoresSettings?: boolean;
  /** It starts a browser that would outlive it, so the command line gives it time to clean up. */
  startsBrowser?: boolean;
}

export interface Command<
  Input extends z.ZodObject = z.ZodObject,
  Output = unknown,
  Update = unknown,
> extends Declaration<Input, Output, Update> {
  name: string;
}

/** Gives each declaration its key as its name. */
export function withNames<Declarations extends Record<string, Declaration>>(
  declarations: Declarations,
): { [Name in keyof Declarations]: Declarations[Name] & { name: string } } {
  return Object.fromEntries(
    Object.entries(declarations).map(([name, declaration]) => [name, { ...declaration, name }]),
  ) as never;
}

/** Declares a command that the daemon handles, in `src/commands`. */
export function defineCommand<Input extends z.ZodObject, Output, Update = never>(
  command: Omit<Declaration<Input, Output, Update>, 'runsIn'>,
): Declaration<Input, Output, Update> & { runsIn: 'daemon' } {
  return { ...command, runsIn: 'daemon' };
}

/** Declares a command that the caller's own process handles, in `src/local`. */
export function defineLocalCommand<Input extends z.ZodObject, Output, Update = never>(
  command: Omit<Declaration<Input, Output, Update>, 'runsIn' | 'needsStore'> & { step: 'caller' | { refused: string } },
): Declaration<Input, Output, Update> & { runsIn: 'caller' } {
  return { ...command, runsIn: 'caller', needsStore: false };
}

/** The preset of a command that only surf's own clients call. */
export const internal = {
  example: null,
  step: { refused: "It is for surf's own use." },
  text: asJson,
} as const;

/** The usual pairs of `effect` and `repeat`, each joined to the traits that a group of commands shares. */
export const presets = <const Shared extends Partial<Traits> & { needsStore?: boolean }>(shared: Shared) =>
  ({
    reads: { ...shared, effect: 'reads', repeat: 'safe' },
    idempotent: { ...shared, effect: 'changes', repeat: 'safe' },
    deduplicated: { ...shared, effect: 'changes', repeat: 'deduplicated' },
    once: { ...shared, effect: 'changes', repeat: 'never' },
  }) as const;

export const STOPS_ENGINE = { refused: 'It would stop the engine that runs the workflow.' };
export const SERVES = { refused: 'It serves until it is stopped. Start it beside the workflow.' };
