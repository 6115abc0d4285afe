import { fork } from 'node:child_process';
import { existsSync } from 'node:fs';
import { errnoOf, errorOf, SurfError } from '../base/errors.ts';
import type { HelperReply, HelperRequest, LocalCommands, Packer } from './caller.ts';
import { nodePath } from '../home/node-path.ts';
import { distPath } from '../home/paths.ts';
import type { Configuration } from '../home/settings.ts';

/**
 * Packing and local commands, each call in a short-lived process (`src/local/helper/main.ts`) in the run's folder.
 * Their work is synchronous and can take seconds, which in the worker would stall its other jobs and its heartbeat.
 */
export function inHelperProcess(
  configuration: Configuration,
  folder: string,
  signal: AbortSignal,
): { packer: Packer; local: LocalCommands } {
  const call = (task: HelperRequest['task'], args: unknown[], onUpdate?: (update: unknown) => void) =>
    new Promise<never>((resolve, reject) => {
      const helper = fork(distPath('cli.cjs'), ['__helper'], {
        cwd: folder,
        signal,
        execPath: nodePath(),
        execArgv: [],
        serialization: 'advanced',
      });
      helper.on('message', (reply: HelperReply) => {
        if ('update' in reply) onUpdate?.(reply.update);
        else if ('result' in reply) resolve(reply.result as never);
        else reject(errorOf(reply.error));
      });
      helper.on('error', (error) =>
        reject(
          errnoOf(error) === 'ENOENT' && !existsSync(folder)
            ? new SurfError('input_unreadable', `The run's folder, ${folder}, has gone.`)
            : error,
        ),
      );
      helper.on('close', () => reject(new SurfError('outcome_unknown', "The step's helper process was stopped.")));
      helper.once('spawn', () => helper.send({ task, args, configuration } satisfies HelperRequest));
    });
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
