import type { Guard } from '../../web/http/guard.ts';
import { wake } from '../hub/wake.ts';
import { closeTarget, type Link } from '../links/link.ts';
import { PageLoader, type LoadedPage, type LoadLimits } from './load.ts';
import { TabGuard } from './tab-guard.ts';

export interface UserPage extends LoadedPage {
  /** As its tab shows it. */
  title: string;
}

/** Loads a page with the user's logins, in a new background tab that is then closed. Tokens in it are redacted. */
export async function loadInBackground(link: Link, url: string, guard: Guard, limits: LoadLimits): Promise<UserPage> {
  const { cdp } = link;
  const { targetId } = await cdp.call('Target.createTarget', { url: 'about:blank', background: true });
  let tabGuard: TabGuard | undefined;
  try {
    const sessionId = await cdp.attach(targetId);
    const loader = new PageLoader(cdp, targetId, sessionId, (hostname) => tabGuard!.refusalOf(hostname));
    tabGuard = new TabGuard(cdp, guard, (error) => loader.fail(error));
    await Promise.all([tabGuard.coverPage(sessionId), wake(cdp, sessionId, limits.timeoutMs)]);
    const page = await loader.load(url, limits, true);
    const { title } = (await cdp.call('Target.getTargetInfo', { targetId })).targetInfo;
    return { ...page, title };
  } finally {
    // The session is not detached first: that would let the requests go that are paused.
    tabGuard?.stop();
    await closeTarget(link, targetId).catch(() => {});
  }
}
