import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { readlink } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { poll } from '../../../base/poll.ts';
import { examine } from '../../../home/process-identity.ts';
import { confirmAlive, isAlive, processIdOf, signal, terminate, type ProcessId } from '../../../home/processes.ts';
import type { LocalProfile } from '../../../home/profiles.ts';
import { innerPidFile } from '../chrome.ts';
import { runningBrowser } from './running.ts';

type Profile = Pick<LocalProfile, 'folder' | 'process'>;

const QUIT_TIMEOUT_MS = 10_000;

/**
 * Identifies a browser where `ps` is refused. Chrome marks its profile with a link that ends in its pid, and with a
 * socket that only a running Chrome accepts.
 */
async function identifyByProfile({ folder }: Profile, running: ProcessId): Promise<void> {
  if (examine(running) !== 'unknown') return;
  try {
    if (!(await readlink(join(folder, 'SingletonLock'))).endsWith(`-${running.pid}`)) return;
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
  const innerPid = Number(readFileSync(innerPidFile(profile.folder), { encoding: 'utf8', flag: 'a+' }));
  const inner = innerPid > 0 ? processIdOf(innerPid) : undefined;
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
