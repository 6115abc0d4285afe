import { resolve } from 'node:path';
import type { ContextOptions } from '../contract/rounds/context.ts';
import { SurfError } from '../base/errors.ts';
import type { CommandName, InputOf, LocalCommandName, OutputOf } from '../contract/index.ts';
import { manifest } from '../contract/manifest.ts';
import { mintRoundId } from '../contract/rounds/prompt.ts';
import type { RoundView } from '../contract/rounds/views.ts';
import { loadConfiguration, type Environment } from '../home/settings.ts';
import { Client, type CallOptions } from './index.ts';

export { SurfError, type ErrorCode, type Failure } from '../base/errors.ts';
export type { InputOf, OutputOf, UpdateOf } from '../contract/index.ts';
export type { AccountView, ChangeView, EngineView, RoundView } from '../contract/rounds/views.ts';
export type { PanelView } from '../contract/panels/index.ts';
export type { CallOptions };

/** The others run in the command line's own process. */
export type EngineCommand = Exclude<CommandName, LocalCommandName>;

export type AnsweredRound = RoundView & { response: string };
export type AskOptions = Omit<
  InputOf<'ask'>,
  'prompt' | 'input' | 'detach' | 'dry_run' | 'batch' | 'output_dir' | keyof ContextOptions
>;
export type WaitOptions = Pick<CallOptions<'result'>, 'signal' | 'onUpdate'> & Pick<InputOf<'result'>, 'timeout'>;

export interface ConnectOptions {
  /** Settings by variable name, such as `SURF_HOME`, over those of the process. */
  env?: Environment;
  onWarning?: (warning: string) => void;
}

export interface Surf {
  /** Runs one command, and starts the engine if need be. A failure is thrown as a `SurfError`. */
  call<Name extends EngineCommand>(
    command: Name,
    input: InputOf<Name>,
    options?: CallOptions<Name>,
  ): Promise<OutputOf<Name>>;
  /** Queues a round and waits for its answer. */
  ask(prompt: string, options?: AskOptions & WaitOptions): Promise<AnsweredRound>;
  /** Waits for a round's answer, through restarts. Throws if it fails, needs a person or outlasts `timeout`. */
  answer(id: string, options?: WaitOptions): Promise<AnsweredRound>;
  /** Stops the engine. Unfinished rounds go on at its next start. */
  down(): Promise<void>;
}

/** Anything else is left for the engine to refuse. */
const absolute = (path: unknown): unknown => (path && typeof path === 'string' ? resolve(path) : path);

/** Adds what the command line would: whole paths, and an id that makes a repeated dispatch harmless. */
function complete<Name extends EngineCommand>(command: Name, input: InputOf<Name>): InputOf<Name> {
  const { flags = [], positionals = [], internalFields = [] } = manifest.find(({ name }) => name === command) ?? {};
  const whole: Record<string, unknown> = { ...input };
  for (const { field, isPath } of [...flags, ...positionals]) {
    const value = whole[field];
    if (isPath && value) whole[field] = Array.isArray(value) ? value.map(absolute) : absolute(value);
  }
  if (internalFields.includes('request_id')) whole.request_id ??= mintRoundId();
  if (internalFields.includes('folder')) whole.folder ??= process.cwd();
  return whole as InputOf<Name>;
}

/** Reads the settings as `surf` does. It holds no connection, so there is nothing to close. */
export async function connect({ env, onWarning }: ConnectOptions = {}): Promise<Surf> {
  const client = new Client(await loadConfiguration({ ...process.env, ...env }), onWarning);
  const surf: Surf = {
    call: (command, input, options) => client.call(command, complete(command, input), options),

    async ask(prompt, { signal, onUpdate, timeout, ...options } = {}) {
      const { id } = await surf.call('ask', { ...options, prompt }, { signal });
      return surf.answer(id, { signal, onUpdate, timeout });
    },

    async answer(id, { timeout, ...options } = {}) {
      // A wait that has a limit must not outlast it by waiting for a stopped engine.
      const persist = timeout === undefined;
      const round = await surf.call('result', { id, wait: true, timeout }, { ...options, persist });
      if (round.error) throw new SurfError(round.error.code, round.error.message, round.error);
      await client.markCollected(round.id);
      return round as AnsweredRound;
    },

    async down() {
      await (await import('./lifecycle.ts')).stopEngine(client.paths);
    },
  };
  return surf;
}
