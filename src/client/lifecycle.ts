import { existsSync, rmSync } from 'node:fs';
import { SurfError } from '../base/errors.ts';
import { engineEnvironment } from '../home/engine-environment.ts';
import { launchEngineProcess } from '../home/launch.ts';
import { makeHome, pathsOf, type Paths } from '../home/paths.ts';
import { isAlive, ProcessFile, signal, terminate, type ProcessId } from '../home/processes.ts';
import { findRedis } from '../home/redis-server.ts';
import type { Configuration } from '../home/settings.ts';
import { requestStop } from '../home/stop-request.ts';
import { assertSameStore } from '../home/store-address.ts';
import { supervisorFile } from '../home/supervisor-lock.ts';
import { asSandboxed } from './exchange.ts';

export { isStopRequested } from '../home/stop-request.ts';

const STOP_GRACE_MS = 2500;

/** Starts a supervisor unless there is one. Of several that start at once, one takes the lock and the rest exit. */
export function startEngine(configuration: Configuration): void {
  const paths = pathsOf(configuration);
  try {
    if (supervisorFile(paths).living()) return;
    assertSameStore(paths, configuration.settings.redisUrl);
    if (!configuration.settings.redisUrl) findRedis(paths);
    makeHome(paths);
    for (const file of [paths.stopped, paths.redisFailure]) rmSync(file, { force: true });
    launchEngineProcess(paths, 'supervisor', engineEnvironment(configuration));
  } catch (error) {
    throw asSandboxed(error, paths.home);
  }
}

/** Ends the engine's processes and returns their names. Nothing needs saving: a stop is a crash that we chose. */
export async function stopEngine(paths: Paths, { isRestart = false } = {}): Promise<string[]> {
  if (!existsSync(paths.run)) return [];
  try {
    requestStop(paths, isRestart);
    if (!isRestart) rmSync(paths.draining, { force: true });
  } catch (error) {
    throw asSandboxed(error, paths.home);
  }
  const stopped: string[] = [];
  const left: string[] = [];
  const stop = async (name: string, running: ProcessId | undefined): Promise<void> => {
    if (!running) return;
    await terminate(running, STOP_GRACE_MS);
    // One that can be killed is only slow to go.
    if (!signal(running, 'SIGKILL') && isAlive(running)) left.push(`${name} (${running.pid})`);
    else stopped.push(name);
  };
  await stop('supervisor', supervisorFile(paths).living());
  await Promise.all(
    (['worker', 'daemon', 'redis'] as const).map((role) => stop(role, ProcessFile.of(paths, role).living())),
  );
  if (left.length === 0) return stopped;
  throw new SurfError('sandboxed', `These processes could not be stopped from here: ${left.join(', ')}.`, {
    hint: 'A sandbox may refuse to signal or identify them. Run `surf down` outside it.',
  });
}
