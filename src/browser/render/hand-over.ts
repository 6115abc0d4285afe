import { poll } from '../../base/poll.ts';
import { CdpError } from '../links/cdp-client.ts';
import { closeTarget, type Link } from '../links/link.ts';
import type { UserPage } from './user-tab.ts';

const POLL_MS = 400;
/** Words in the address or title of a page that is still part of a check or a sign-in. */
const UNDER_WAY =
  /\b(log[ -]?[io]n|sign[ _-]?[io]n|sso|saml|o?auth(2|n|ori[sz]\w+|enticat\w+)?|consent|verif\w+|two[ _-]?(factor|step)|[2m]fa|t?otp|challenge|\w*captcha|just a moment)\b/i;

/** All that can be known of a tab without attaching to it. */
interface Place {
  url: string;
  title: string;
}

const withoutQuery = (url: string): string => url.replace(/[?#].*/, '');

/** Whether the person may be past the wall. Asking for the page any sooner could restart their sign-in. */
export function mayHavePassed(tab: Place, wall: Place, wanted: string): boolean {
  if (!/^https?:/.test(tab.url)) return false;
  const place = withoutQuery(tab.url);
  if (place === withoutQuery(wall.url) && tab.title === wall.title) return false;
  return place === withoutQuery(wanted) || !UNDER_WAY.test(`${place} ${tab.title}`);
}

/**
 * Shows the person a tab at a page that has a check or a sign-in, and returns that page once they have passed it.
 * Nothing attaches to their tab. When it moves on or is closed, `tryAgain` loads the page in another, which by then has
 * their cookies, and gives nothing if the wall is still there.
 */
export async function handOver(
  link: Link,
  url: string,
  wall: UserPage,
  tryAgain: () => Promise<UserPage | undefined>,
  { waitMs, signal }: { waitMs: number; signal: AbortSignal },
): Promise<UserPage | 'closed' | 'expired'> {
  const { cdp } = link;
  const { targetId } = await cdp.call('Target.createTarget', { url, ungrouped: true });
  const look = (): Promise<Place | undefined> =>
    cdp.call('Target.getTargetInfo', { targetId }).then(
      ({ targetInfo }) => ({ url: targetInfo.url, title: targetInfo.title }),
      (error: unknown) => (error instanceof CdpError && !cdp.ended.aborted ? undefined : Promise.reject(error)),
    );
  let [seen, tried] = ['', ''];

  async function outcome(): Promise<UserPage | 'closed' | undefined> {
    const tab = await look();
    if (!tab) return (await tryAgain()) ?? 'closed';
    // A tab has its address for a title while it loads, so a place counts only when it has been seen twice.
    const isSteady = seen === (seen = JSON.stringify(tab));
    if (!isSteady || seen === tried) return undefined;
    tried = seen;
    return mayHavePassed(tab, { url: wall.finalUrl, title: wall.title }, url) ? tryAgain() : undefined;
  }

  try {
    await cdp.call('Target.activateTarget', { targetId });
    return (await poll(outcome, { timeoutMs: waitMs, intervalMs: POLL_MS, signal })) ?? (await tryAgain()) ?? 'expired';
  } finally {
    await closeTarget(link, targetId).catch(() => {});
  }
}
