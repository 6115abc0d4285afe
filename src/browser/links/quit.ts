import { isAlive, terminate } from '../../home/processes.ts';
import type { LocalProfile } from '../../home/profiles.ts';
import { TimeoutError, within } from '../../base/time.ts';
import { poll } from '../../base/poll.ts';
import { chromeAddress } from './chrome.ts';
import { openLink } from './link.ts';

const QUIT_TIMEOUT_MS = 4000;

/**
 * Ends a managed browser, and says whether it was running. It is asked first: Chrome writes its cookies only now and
 * then, and a signal to its whole group can cost a login that was just made.
 */
export async function quitBrowser({
  folder,
  process: file,
}: Pick<LocalProfile, 'folder' | 'process'>): Promise<boolean> {
  const running = file.living();
  if (!running) return false;
  const ask = async (): Promise<void> => {
    const { cdp } = await openLink(await chromeAddress(running, folder), {
      callMs: QUIT_TIMEOUT_MS,
      freezeSeconds: Infinity,
    });
    cdp.tell('Browser.close');
    if (!(await poll(() => !isAlive(running), { timeoutMs: QUIT_TIMEOUT_MS, intervalMs: 20 })))
      throw new TimeoutError();
  };
  await within(QUIT_TIMEOUT_MS, 'Closing the browser', ask()).catch(() => terminate(running, 0, true));
  return true;
}
