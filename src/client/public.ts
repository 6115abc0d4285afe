import { resolve } from 'node:path';
import { errorOf, SurfError } from '../base/errors.ts';
import type { BatchView } from '../contract/batches/views.ts';
import { waitMsOf } from '../contract/duration.ts';
import type { CommandName, InputOf, LocalCommandName, OutputOf } from '../contract/index.ts';
import { commandFor, mintRoundId } from '../contract/ids.ts';
import { manifest } from '../contract/manifest.ts';
import type { RoundView } from '../contract/rounds/views.ts';
import { hasCorrection } from '../contract/workflows/correction.ts';
import { loadConfiguration, type Environment } from '../home/settings.ts';
import type { SourceCheck, SourceCheckFlags } from '../contract/web/source-check.ts';
import { enqueueBatch, prepareBatch } from './batch.ts';
import { checkNeedsAnswer, withSourcesChecked } from './check-sources.ts';
import { enqueue } from './enqueue.ts';
import { Client, type CallOptions } from './index.ts';
import { withAbsolutePaths } from './paths.ts';
import { prepare, type RoundInput } from './prepare.ts';
import { awaitJob } from './wait.ts';

export type { ErrorCode } from '../base/error-codes.ts';
export { SurfError, type Failure } from '../base/errors.ts';
export type { InputOf, OutputOf, UpdateOf } from '../contract/index.ts';
export type { ChangeView, RoundView } from '../contract/rounds/views.ts';
export type { AccountView, EngineView } from '../contract/views/engine.ts';
export type { PanelView } from '../contract/panels/views.ts';
export type { BatchView, CallOptions, SourceCheck };

/** The commands that the engine runs. The others run only in the command line's own process. */
export type EngineCommand = Exclude<CommandName, LocalCommandName>;

type BatchFlag = 'batch' | 'column' | 'sheet' | 'retry_failed';

export type AnsweredRound = RoundView & { response: string; source_check?: SourceCheck };
export type AskOptions = Omit<
  InputOf<'ask'>,
  'prompt' | 'input' | 'detach' | 'dry_run' | 'output_dir' | 'copy' | BatchFlag
>;
export type BatchOptions = AskOptions &
  Pick<InputOf<'ask'>, 'prompt' | Exclude<BatchFlag, 'batch'>> &
  Pick<CallOptions<'batch.result'>, 'signal' | 'onUpdate'>;
export type WaitOptions = Pick<CallOptions<'result'>, 'signal' | 'onUpdate'> &
  Pick<InputOf<'result'>, 'timeout' | keyof SourceCheckFlags>;

export interface ConnectOptions {
  /** Settings by variable name, such as `SURF_HOME`, over those of the process. */
  env?: Environment;
  /** A policy's file, as for `--policy`. It can only narrow the home's. */
  policy?: string;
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
  /** Asks once for each row of a file, and waits until all have ended. Rows that failed are in `failures`. */
  batch(file: string, options?: BatchOptions): Promise<BatchView>;
  /** Applies the patch in a round's answer to a git repository on this machine: all of it, or none. */
  apply(id: string, options?: Omit<InputOf<'apply'>, 'id'>): Promise<OutputOf<'apply'>>;
  /** Stops the engine. Unfinished rounds go on at its next start. A remote client may not. */
  down(): Promise<void>;
}

async function call(client: Client, command: EngineCommand, given: object, options: CallOptions<never> = {}) {
  const caller = { client, signal: options.signal, folder: process.cwd() };
  const { flags = [], positionals = [], internalFields = [] } = manifest.find(({ name }) => name === command) ?? {};
  const paths = [...flags, ...positionals].filter(({ isPath }) => isPath);
  const named = await client.withIds(given, [...flags, ...positionals], options.signal, options.persist ? Infinity : 0);
  const input = withAbsolutePaths(named as Record<string, unknown>, paths, caller.folder, {
    hasSides: client.isRemote,
  });
  if (input.check_sources && command !== 'result') throw checkNeedsAnswer(`call('${command}')`);
  if (commandFor(command, input) === 'batch.ask')
    return enqueueBatch(await prepareBatch(input as RoundInput, caller), caller, options);
  if (command === 'ask' || command === 'follow')
    return enqueue(command, await prepare(input as RoundInput, caller), caller, options).catch((error: unknown) => {
      options.signal?.throwIfAborted();
      throw error;
    });
  // The id makes it harmless to send the request again.
  if (internalFields.includes('request_id')) input.request_id ??= mintRoundId();
  if (internalFields.includes('folder')) input.folder ??= caller.folder;
  if (client.isRemote && (command === 'do' || command === 'use' || (command === 'resume' && hasCorrection(input)))) {
    // The workflow is read here, where its files are. This layer has no compiler, so a helper process does that.
    const { inHelperProcess } = await import('./helper-process.ts');
    const signal = options.signal ?? new AbortController().signal;
    const folder = (input.folder as string | undefined) ?? caller.folder;
    const { local } = inHelperProcess(client.configuration, folder, signal);
    const { rehearsal, ...prepared } = await local.prepareRun(command, { ...input, folder });
    if (input.dry_run) return rehearsal;
    input.prepared = prepared;
  }
  const output = await client.call(command, input, options as CallOptions<EngineCommand>);
  return command === 'result' ? withSourcesChecked(output as RoundView, input, caller) : output;
}

/** Reads the settings as `surf` does. It holds no connection, so there is nothing to close. */
export async function connect({ env, policy, onWarning }: ConnectOptions = {}): Promise<Surf> {
  const policies =
    policy === undefined ? undefined : [(await import('../home/access/policy-file.ts')).readPolicy(resolve(policy))];
  const client = new Client({ ...(await loadConfiguration({ ...process.env, ...env })), policies }, onWarning);
  const surf: Surf = {
    call: (command, input, options) => call(client, command, input, options) as Promise<never>,

    async ask(prompt, { signal, onUpdate, timeout, check_sources, allow_private_sources, ...options } = {}) {
      const { id } = await surf.call('ask', { ...options, prompt }, { signal });
      return surf.answer(id, { signal, onUpdate, timeout, check_sources, allow_private_sources });
    },

    async answer(reference, { timeout, signal, onUpdate, ...flags } = {}) {
      const waitMs = waitMsOf({ wait: true, timeout });
      const { id } = await client.withIds({ id: reference }, [{ field: 'id', refersTo: 'any' }], signal, waitMs);
      const caller = { client, signal, folder: process.cwd() };
      const round = await awaitJob('result', { id, wait: true, timeout }, caller, (update) => {
        onUpdate?.(update);
      });
      if (round.error) signal?.throwIfAborted();
      if (round.error) throw errorOf(round.error);
      const checked = await withSourcesChecked(round, flags, caller);
      await client.markCollected(round.id!);
      return checked as AnsweredRound;
    },

    async batch(file, { signal, onUpdate, timeout, ...options } = {}) {
      const { id } = await surf.call('ask', { ...options, batch: file }, { signal });
      const caller = { client, signal, folder: process.cwd() };
      const batch = await awaitJob('batch.result', { id, wait: true, timeout }, caller, (update) => {
        onUpdate?.(update);
      });
      if (batch.error) signal?.throwIfAborted();
      if (batch.error && batch.error.code !== 'batch_failed') throw errorOf(batch.error);
      return batch as BatchView;
    },

    async apply(id, { directory, block, dry_run = false } = {}) {
      const input = { id, directory, block: block?.map(Number), dry_run };
      return (await import('./patch/index.ts')).applyAnswer(input, { client });
    },

    async down() {
      if (client.isRemote) throw new SurfError('host_only', 'A remote client cannot start the engine again.');
      await (await import('./lifecycle.ts')).stopEngine(client.paths);
    },
  };
  return surf;
}
