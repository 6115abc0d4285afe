import { once } from 'node:events';
import { readlink } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { poll } from '../../../base/poll.ts';
import { examine, groupOf } from '../../../home/process-identity.ts';
import { confirmAlive, isAlive, processIdOf, signal, terminate, type ProcessId } from '../../../home/processes.ts';
import type { LocalProfile } from '../../../home/profiles.ts';
import { runningBrowser } from './running.ts';

type Profile = Pick<LocalProfile, 'folder' | 'process'>;

const QUIT_TIMEOUT_MS = 10_000;

/** The pid of the browser that last opened the profile, which Chrome notes in a link. NaN if there is none. */
async function pidInProfile(folder: string): Promise<number> {
  const lock = await readlink(join(folder, 'SingletonLock')).catch(() => '');
  return Number(/-(\d+)$/.exec(lock)?.[1]);
}

/** The browser's own process, where the one that we started is `xvfb-run` or a script that waits for it. */
async function innerProcess({ folder }: Profile, running: ProcessId): Promise<ProcessId | undefined> {
  const pid = await pidInProfile(folder);
  return pid !== running.pid && groupOf(pid) === running.pid ? processIdOf(pid) : undefined;
}

/** Identifies a browser where `ps` is refused: by the pid in its profile, and a socket there that only it accepts. */
async function identifyByProfile({ folder }: Profile, running: ProcessId): Promise<void> {
  if (examine(running) !== 'unknown') return;
  try {
    if ((await pidInProfile(folder)) !== running.pid) return;
    const socket = connect(await readlink(join(folder, 'SingletonSocket')));
    await once(socket, 'connect').finally(() => socket.destroy());
    confirmAlive(running);
  } catch {
    // It stays unknown, and so is not signalled.
  }
}

/**
 * Ends a managed browser, and says whether it did. Chrome writes its cookies only now and then, so killing it
 * can cost a login that was just made. On SIGINT it quits as it does from its menu, and its child processes ignore that
 * signal. Xvfb does not, so there the signal goes to the browser alone.
 */
export async function quitBrowser(profile: Profile): Promise<boolean> {
  const running = runningBrowser(profile);
  if (!running) return false;
  const inner = await innerProcess(profile, running);
  await identifyByProfile(profile, running);
  if (!signal(inner ?? running, 'SIGINT', !inner) && !inner && isAlive(running)) return false;
  await poll(() => !isAlive(running), { timeoutMs: QUIT_TIMEOUT_MS, intervalMs: 20 });
  await killBrowser(profile, running);
  return true;
}

/** Ends a managed browser and its holder at once. It is for one that has frozen, or has nothing to save. */
export async function killBrowser(profile: Profile, running = runningBrowser(profile)): Promise<void> {
  if (running) await identifyByProfile(profile, running);
  if (running) await terminate(running, 0, true);
  if (running?.holder) await terminate(running.holder, 0);
}
