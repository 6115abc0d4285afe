import { mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { listenerFile } from '../../src/home/remote-clients.ts';
import { startSurf, type RunOptions } from './cli.ts';
import { startRelay } from './relay.ts';
import type { World } from './world.ts';

/** The setting with which a world takes remote clients, on a free port. */
export const listening = { SURF_LISTEN: '127.0.0.1:0' };

export const portOf = (world: World): number =>
  Number(
    JSON.parse(readFileSync(listenerFile(world.paths), 'utf8'))
      .address.split(':')
      .at(-1),
  );

let clients = 0;

export type RemoteClient = Awaited<ReturnType<typeof authorizedClient>>;

/** Another machine: it has a credential, a folder and a home of its own, no program on its PATH, and a `cable` to cut. */
export async function authorizedClient(world: World, scope = 'full', relay?: Parameters<typeof startRelay>[1]) {
  const label = `client-${++clients}`;
  const folder = join(world.folder, label);
  const credential = join(world.folder, `${label}.json`);
  mkdirSync(folder);
  const made = await world.surf(['remote', 'authorize', label, '--scope', scope, '--output', credential, '--json']);
  if (made.code !== 0) throw new Error(made.stderr);
  const cable = await startRelay(() => portOf(world), relay);
  const env = {
    SURF_HOME: join(world.folder, `${label}-home`),
    SURF_REMOTE: `${relay?.host ?? '127.0.0.1'}:${cable.port}`,
    SURF_REMOTE_CREDENTIAL: credential,
    TMPDIR: join(world.folder, `${label}-tmp`),
    PATH: '',
  };
  mkdirSync(env.TMPDIR);
  const children: ReturnType<typeof startSurf>[] = [];
  const start = (args: string[], options: RunOptions = {}) =>
    children[children.push(startSurf(args, { cwd: folder, ...options, env: { ...env, ...options.env } })) - 1]!;
  return {
    label,
    folder,
    credential,
    cable,
    env,
    start,
    /** Its folder on the host. */
    staging: join(world.paths.remote, 'files', made.json.id),
    surf: (args: string[], options?: RunOptions) => start(args, options).done,
    [Symbol.dispose]() {
      for (const { child } of children) child.kill('SIGKILL');
      cable.close();
    },
  };
}
