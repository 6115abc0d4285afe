import { fork, type ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { errorOf, SurfError } from '../base/errors.ts';
import type { HelperReply, HelperRequest, LocalCommands, Packer } from './caller.ts';
import { nodePath } from '../home/node-path.ts';
import { distPath } from '../home/paths.ts';
import type { Configuration } from '../home/settings.ts';

/** A helper waits this long for its run's next task, since starting one takes longer than most tasks. */
const IDLE_MS = 2000;

/** For each run, by its signal: a function that takes the helper that is waiting for it. */
const waiting = new WeakMap<AbortSignal, () => ChildProcess>();

const dismiss = (helper: ChildProcess): void => (helper.connected ? helper.disconnect() : undefined);

function keep(helper: ChildProcess, signal: AbortSignal): void {
  if (waiting.has(signal) || signal.aborted) return dismiss(helper);
  const end = (): void => dismiss(take());
  const timer = setTimeout(end, IDLE_MS).unref();
  function take(): ChildProcess {
    clearTimeout(timer);
    signal.removeEventListener('abort', end);
    waiting.delete(signal);
    return helper;
  }
  signal.addEventListener('abort', end);
  waiting.set(signal, take);
  helper.unref();
  helper.channel?.unref();
}

function helperFor(signal: AbortSignal): ChildProcess {
  const kept = waiting.get(signal)?.();
  if (!kept?.connected)
    return fork(distPath('cli.cjs'), ['__helper'], {
      cwd: '/',
      execPath: nodePath(),
      execArgv: [],
      serialization: 'advanced',
    });
  kept.ref();
  kept.channel?.ref();
  return kept;
}

async function perform(request: HelperRequest, signal: AbortSignal, onUpdate?: (update: unknown) => void) {
  signal.throwIfAborted();
  if (!existsSync(request.folder))
    throw new SurfError('input_unreadable', `The run's folder, ${request.folder}, has gone.`);
  const helper = helperFor(signal);
  const stop = (): void => void helper.kill();
  signal.addEventListener('abort', stop);
  try {
    const result = await new Promise<never>((resolve, reject) => {
      helper.on('message', (reply: HelperReply) => {
        if ('update' in reply) onUpdate?.(reply.update);
        else if ('result' in reply) resolve(reply.result as never);
        else reject(errorOf(reply.error));
      });
      helper.on('error', reject);
      helper.on('close', () =>
        reject(signal.reason ?? new SurfError('outcome_unknown', "The step's helper process was stopped.")),
      );
      if (helper.pid !== undefined) helper.send(request);
    });
    keep(helper.removeAllListeners('message').removeAllListeners('close').removeAllListeners('error'), signal);
    return result;
  } catch (error) {
    dismiss(helper);
    throw error;
  } finally {
    signal.removeEventListener('abort', stop);
  }
}

/**
 * Packing and local commands, in a short-lived process (`src/local/helper/main.ts`) in the run's folder. Their work is
 * synchronous and can take seconds, which in the worker would stall its other jobs and its heartbeat.
 */
export function inHelperProcess(
  configuration: Configuration,
  folder: string,
  signal: AbortSignal,
): { packer: Packer; local: LocalCommands } {
  const call = (task: HelperRequest['task'], args: unknown[], onUpdate?: (update: unknown) => void) =>
    perform({ task, args, configuration, folder }, signal, onUpdate);
  return {
    packer: {
      assertNoSecrets: (...args) => call('assertNoSecrets', args),
      packContext: (options, extras) => call('packContext', [options, { ...extras, signal: undefined }]),
      fetchContext: (options) => call('fetchContext', [options]),
      checkSources: (answers, options) => call('checkSources', [answers, { ...options, signal: undefined }]),
    },
    local: {
      run: (name, input, onUpdate) => call('run', [name, input], onUpdate),
      dryRun: (...args) => call('dryRun', args),
      prepareRun: (...args) => call('prepareRun', args),
      fetchPages: (...args) => call('fetchPages', args),
      sourcesDryRun: (...args) => call('sourcesDryRun', args),
    },
  };
}
