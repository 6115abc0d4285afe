import type { z } from 'zod';
import type { Client } from '../client/index.ts';
import type { ContextManifest } from '../contract/rounds/context.ts';
import type { Command } from '../contract/define.ts';
import type { Failure } from '../base/errors.ts';
import type { CommandName, InputOf, OutputOf, UpdateOf } from '../contract/index.ts';
import { presets, type Traits } from '../contract/traits.ts';

/** The round, if the error is a round's: the exit code depends on whether it goes on. */
export interface Ending {
  error?: Failure;
  round?: Partial<OutputOf<'result'>>;
}

/** What the command line lends a spelling, so that none reads, waits or prints in a way of its own. */
export interface Host {
  client: Client;
  json: boolean;
  interrupted: AbortSignal;
  /** Runs one of our commands as if it had been typed, and returns its exit code. `collector` spells `result`. */
  run<Name extends CommandName>(name: Name, input: InputOf<Name>, collector?: string): Promise<number>;
  /** Runs one of ours that needs no engine, and returns its findings rather than print them. */
  findings<Name extends CommandName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name> & { error?: Failure }>;
  /** Checks what was asked, packs its context, and queues a round: once, whatever becomes of the reply. */
  dispatch(verb: 'ask' | 'follow', asked: InputOf<'ask'> & { id?: string }): Promise<OutputOf<'ask'>>;
  /** What `dispatch` would send. */
  plan(asked: InputOf<'ask'>): Promise<{ provider: string; message: string; context: ContextManifest | null }>;
  /** Notes that the answer has reached its caller. */
  collected(id: string): Promise<void>;
  /** Waits through restarts. A wait that is cut short returns what it knows, with an `error`. */
  wait(
    input: InputOf<'result'>,
    onUpdate?: (round: UpdateOf<'result'>) => void,
    isEnough?: (round: UpdateOf<'result'>) => boolean,
  ): Promise<Partial<OutputOf<'result'>>>;
  readPrompt(source: { prompt?: string; input?: string; allow_sensitive?: boolean }): Promise<string>;
  assertWritable(path: string, kind: 'file' | 'folder'): void;
  /** To stderr. */
  say(text: string): void;
  /** Prints `value` if JSON was asked for and `text` if not, then any failure. Returns the exit code. */
  report(value: object, text: string, ending?: Ending): number;
}

/** How a manual's commands fail, where that is not as ours do. */
export interface Manner {
  /** For stderr. */
  textOf(failure: Failure): string;
  /** Whether stderr has nothing else. */
  isSilent: boolean;
  exit: number;
}

/** A command as another tool's manual spells it. Its `name` may be two words. */
export interface CompatCommand<Input extends z.ZodObject = z.ZodObject> extends Omit<
  Command<Input>,
  'output' | 'update' | 'text' | 'needsStore'
> {
  /** As a workflow step, it is this command of ours. */
  stepAs?: CommandName;
  /** Does it with our own commands, and returns the exit code. */
  run(input: z.output<Input>, host: Host): Promise<number>;
}

/** The usual traits of the other tools' commands for rounds. */
export const roundTraits = presets({ topic: 'ai', step: 'caller' });
/** The traits of one that queues a single round, waits for it, and then uses its answer. */
export const awaitsRound = { ...roundTraits.once, step: 'round' } as const;

/** The traits of one that is a command of ours under another name. */
export const traitsOf = ({ topic, effect, repeat }: Traits): Traits => ({ topic, effect, repeat, step: 'caller' });

export function defineCompatCommand<Input extends z.ZodObject>(
  spelling: Omit<CompatCommand<Input>, 'runsIn'>,
): CompatCommand<Input> {
  return { ...spelling, runsIn: 'caller' };
}
