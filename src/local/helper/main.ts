import { failureOf } from '../../base/errors.ts';
import { inProcessPacker, type HelperReply, type HelperRequest } from '../../client/caller.ts';
import { Client } from '../../client/index.ts';
import { localCommands } from '../commands.ts';

/* The entry of a process that does a run's blocking tasks, one at a time. See `src/client/helper-process.ts`. */

async function perform({ task, args, configuration, folder }: HelperRequest): Promise<unknown> {
  process.chdir(folder);
  const client = new Client(configuration, undefined, true);
  const local = localCommands(client, new AbortController().signal);
  const onUpdate = (update: unknown): void => void process.send!({ update } satisfies HelperReply);
  const run = { ...inProcessPacker, ...local }[task] as (...args: unknown[]) => Promise<unknown>;
  if (task === 'fetchContext') return run(...args, { client });
  return task === 'run' ? run(...args, onUpdate) : run(...args);
}

const finish = (reply: HelperReply): void => void process.send!(reply);

process.once('disconnect', () => process.exit());
process.on('message', (request: HelperRequest) => {
  perform(request).then(
    (result) => finish({ result }),
    (error: unknown) => finish({ error: failureOf(error) }),
  );
});
