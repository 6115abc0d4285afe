import type { z } from 'zod';
import type { Failure } from '../base/errors.ts';
import type { CommandContext } from '../client/caller.ts';
import { contextSummary } from '../client/context-summary.ts';
import { enqueue, type Verb } from '../client/enqueue.ts';
import { prepare, type RoundInput } from '../client/prepare.ts';
import type { JobObserver, JobOutcome } from '../client/wait.ts';
import { type Command, presets } from '../contract/define.ts';
import type { CommandName, InputOf, OutputOf } from '../contract/index.ts';
import type { RoundView } from '../contract/rounds/views.ts';
import type { Traits } from '../contract/traits.ts';

/** Whoever runs a compat command: the CLI, an MCP tool or a workflow step. */
export interface Host extends CommandContext {
  json: boolean;
  /** Tells the user something beside the result. The CLI writes it to stderr. */
  say(text: string): void;
  /** `awaitJob`, with whatever progress the host shows. */
  wait(input: InputOf<'result'>, observe?: JobObserver): Promise<JobOutcome>;
  /** A workflow step's key for the round that it queues, so that a step that is taken again finds the same round. */
  key?: string;
}

/** A compat command's own result. The host shows `value` if JSON was asked for, and `text` if not. */
export interface Report {
  value: object;
  text: string;
  error?: Failure;
  /** The round that the error is about. The exit code depends on whether it goes on. */
  round?: JobOutcome;
  /** The exit code for the error, where the other tool has its own. */
  exit?: number;
  /** The round to mark as collected, once the report has been shown. */
  collects?: string;
}

/** One of surf's own commands, which the host is to run in the compat command's place. */
export interface Delegation {
  command: CommandName;
  input: Record<string, unknown>;
  /** The other tool's name for `result`, for hints. */
  resultCommand?: string;
}

export type CompatResult = Report | Delegation;

export const report = (value: object, text: string, more?: Omit<Report, 'value' | 'text'>): Report => ({
  value,
  text,
  ...more,
});

export const delegate = <Name extends CommandName>(
  command: Name,
  input: InputOf<Name>,
  resultCommand?: string,
): Delegation => ({ command, input: input as Delegation['input'], resultCommand });

/** How another tool's commands print a failure, where that differs from surf's way. */
export interface ErrorStyle {
  /** What goes to stderr. */
  textOf(failure: Failure): string;
  /** Whether stderr must have nothing else. */
  isSilent: boolean;
  exit: number;
}

/** A round that a compat command has queued. `prompt` is its prompt without the context, if the command still has it. */
export type QueuedRound = RoundView & { prompt?: string };

/** The halves of a command that queues one round and waits. A workflow does the waiting between the two itself. */
export interface RoundPhases<Input> {
  /** Makes the request. It returns a report if it has refused the request in a way of its own. */
  queue(input: Input, host: Host): Promise<QueuedRound | Report>;
  /** Uses the result. It may run in another process than `queue` did, and after an upgrade. */
  collect(input: Input, round: QueuedRound, host: Host): Promise<Report>;
}

/** Another tool's command, done with surf's own. Its `name` may be several words. */
export interface CompatCommand<Input extends z.ZodObject = z.ZodObject> extends Omit<
  Command<Input>,
  'output' | 'update' | 'text' | 'needsStore'
> {
  /** As a workflow step, it is this command of ours. */
  stepAs?: CommandName;
  run(input: z.output<Input>, host: Host): CompatResult | Promise<CompatResult>;
  phases?: RoundPhases<z.output<Input>>;
}

/** The usual traits of the other tools' commands for rounds. */
export const roundTraits = presets({ topic: 'ai', step: 'caller' });
/** The traits of a command that queues a single round, waits for it, and then uses its answer. */
export const awaitsRound = { ...roundTraits.once, step: 'round' } as const;

/** The traits of a command that is one of ours under another name. */
export const traitsOf = ({ topic, effect, repeat }: Traits): Traits => ({ topic, effect, repeat, step: 'caller' });

export function defineCompatCommand<Input extends z.ZodObject>(
  command: Omit<CompatCommand<Input>, 'runsIn'>,
): CompatCommand<Input> {
  return { ...command, runsIn: 'caller' };
}

/** Declares a command that queues one round and waits for it. As a workflow step, it holds no job while it waits. */
export function defineRoundCommand<Input extends z.ZodObject>(
  command: Omit<CompatCommand<Input>, 'run' | 'runsIn' | 'phases' | keyof Traits> & {
    phases: RoundPhases<z.output<Input>>;
  },
): CompatCommand<Input> {
  return {
    ...command,
    ...awaitsRound,
    runsIn: 'caller',
    async run(input, host) {
      const queued = await command.phases.queue(input, host);
      return 'id' in queued ? command.phases.collect(input, queued, host) : queued;
    },
  };
}

/** Prepares a round's input, tells the user what was packed, and queues the round. */
export async function queueRound(verb: Verb, input: RoundInput, host: Host): Promise<OutputOf<'ask'>> {
  const prepared = await prepare({ ...input, key: host.key }, host);
  if (prepared.context) host.say(contextSummary(prepared.context));
  return enqueue(verb, prepared, host);
}
