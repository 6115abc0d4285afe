import { readFileSync } from 'node:fs';
import { poll } from '../../../base/poll.ts';
import { isAlive, processIdOf, signal, terminate } from '../../../home/processes.ts';
import type { LocalProfile } from '../../../home/profiles.ts';
import { innerPidFile } from '../chrome.ts';
import { runningBrowser } from './running.ts';

type Profile = Pick<LocalProfile, 'folder' | 'process'>;

const QUIT_TIMEOUT_MS = 10_000;

/**
 * Ends a managed browser, and says whether it was running. Chrome writes its cookies only now and then, so killing it
 * can cost a login that was just made. On SIGINT it quits as it does from its menu, and its child processes ignore that
 * signal. Xvfb does not, so there the signal goes to the browser alone.
 */
export async function quitBrowser(profile: Profile): Promise<boolean> {
  const running = runningBrowser(profile);
  if (!running) return false;
  const innerPid = Number(readFileSync(innerPidFile(profile.folder), { encoding: 'utf8', flag: 'a+' }));
  const inner = innerPid > 0 ? processIdOf(innerPid) : undefined;
  signal(inner ?? running, 'SIGINT', !inner);
  await poll(() => !isAlive(running), { timeoutMs: QUIT_TIMEOUT_MS, intervalMs: 20 });
  await killBrowser(profile, running);
  return true;
}

/** Ends a managed browser and its holder at once. It is for one that has frozen, or has nothing to save. */
export async function killBrowser(profile: Profile, running = runningBrowser(profile)): Promise<void> {
  if (running) await terminate(running, 0, true);
  if (running?.holder) await terminate(running.holder, 0);
}
