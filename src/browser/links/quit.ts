import { isAlive, terminate } from '../../home/processes.ts';
import type { LocalProfile } from '../../home/profiles.ts';
import { withTimeout } from '../../base/time.ts';
import { poll } from '../../base/poll.ts';
import { chromeAddress } from './chrome.ts';
import { openLink } from './link.ts';

const QUIT_TIMEOUT_MS = 4000;

/**
 * Ends a managed browser, and says whether it was running. It is asked first: Chrome writes its cookies only now and
 * then, and a signal to its whole group can cost a login that was just made.
 */
export async function quitBrowser(profile: Pick<LocalProfile, 'folder' | 'process'>): Promise<boolean> {
  const running = profile.process.living();
  if (!running) return false;
  const askToQuit = async (): Promise<boolean> => {
    const address = await chromeAddress(running, profile.folder);
    const { cdp } = await openLink(address, { callMs: QUIT_TIMEOUT_MS, freezeSeconds: Infinity });
    cdp.tell('Browser.close');
    return poll(() => !isAlive(running), { timeoutMs: QUIT_TIMEOUT_MS, intervalMs: 20 });
  };
  const hasQuit = await withTimeout(QUIT_TIMEOUT_MS, 'Closing the browser', askToQuit()).catch(() => false);
  if (!hasQuit) await terminate(running, 0, true);
  return true;
}
