import type { BrowserSource } from '../../browser/links/browser-source.ts';
import type { Call } from '../services.ts';
import { roundsHarmedByRestart } from './needs.ts';

/**
 * Shows `url` in a managed browser that has no link, if it would otherwise be on the pipe: the pipe tells pages that
 * the browser is automated, and some sites then refuse a sign-in. Returns whether it did.
 */
export async function showWithoutPipe(call: Call, browser: BrowserSource, url: string): Promise<boolean> {
  const { managed, profile } = browser;
  const harmedNow = async (): Promise<string[]> =>
    browser.isRunning ? roundsHarmedByRestart(call.store, profile.name) : [];
  if (managed.isOutdated) await browser.change(async () => (await harmedNow()).length === 0 && managed.quit());
  // Only starting a browser shows how it can be linked.
  if (!managed.needsPipe) await browser.link();
  return browser.change(async () => {
    if (!managed.needsPipe) return false;
    const harmed = await harmedNow();
    if (harmed.length === 0) await managed.showUnlinked(url);
    else
      call.warn(
        `Round ${harmed[0]} needs this browser, so it stays automated, and a site may refuse the sign-in. If one does, run this again once that round has ended.`,
      );
    return harmed.length === 0;
  });
}

/** Closes the window for signing in, if there is one. A round that is waiting then starts the browser again. */
export async function endSignIn(browser: BrowserSource): Promise<void> {
  const { managed } = browser;
  await browser.change(async () => managed.running?.link === 'none' && managed.quit());
}
