// A frame whose site wants a password waits behind the browser's prompt, and no event says so. It looks like a slow
// frame until its site is asked, with a HEAD request that has no cookies.

import { poll } from '../../src/base/poll.ts';
import { perTab, type CommandTab } from '../../src/browser/sessions/command-tab.ts';
import { networkOf } from '../../src/browser/sessions/inspect/network-log.ts';

/** How long a frame has had no answer before its site is asked. */
const STUCK_MS = 1500;
const PROBE_MS = 1000;
const POLL_MS = 20;
const PROMPTED_SCHEMES = /\b(basic|digest|negotiate|ntlm)\b/i;

interface FrameLoad {
  requestId: string;
  url: string;
  since: number;
  wantsPassword?: Promise<boolean>;
}

/** The inner frames' requests that have had no answer, by frame. */
export const frameLoadsOf = perTab((tab) => {
  const loads = new Map<string, FrameLoad>();
  tab.listen(({ method, params }) => {
    if (method === 'Network.requestWillBeSent' && params.type === 'Document' && params.frameId !== tab.targetId)
      loads.set(params.frameId!, { requestId: params.requestId, url: params.request.url, since: Date.now() });
    else if (method === 'Network.responseReceived' || method === 'Network.loadingFailed') {
      for (const [frameId, { requestId }] of loads) if (requestId === params.requestId) loads.delete(frameId);
    } else if (method === 'Page.frameDetached') loads.delete(params.frameId);
    else if (method === 'Page.frameNavigated' && params.frame.id === tab.targetId) loads.clear();
  });
  return loads;
});

/** The page may not read another site's answer, so it is taken from the tab's traffic. */
async function asksForPassword(tab: CommandTab, url: string): Promise<boolean> {
  if (networkOf(tab).items.findLast((exchange) => exchange.url === url)?.request_headers.authorization) return false;
  const options = { method: 'HEAD', mode: 'no-cors', credentials: 'omit' };
  tab.page.evaluate(`fetch(${JSON.stringify(url)}, ${JSON.stringify(options)}).then(() => {})`).catch(() => {});
  const isChallenge = (): boolean => {
    const probe = networkOf(tab).items.findLast((exchange) => exchange.url === url && exchange.method === 'HEAD');
    return PROMPTED_SCHEMES.test(probe?.response_headers['www-authenticate'] ?? '');
  };
  return poll(isChallenge, { timeoutMs: PROBE_MS, intervalMs: POLL_MS });
}

/** Whether a frame that began to load at `from` or later is waiting for a user name and a password. */
export async function frameWantsPassword(tab: CommandTab, from = 0): Promise<boolean> {
  const stuck = [...frameLoadsOf(tab).values()].filter(({ since }) => since >= from && Date.now() - since >= STUCK_MS);
  const answers = stuck.map((load) => (load.wantsPassword ??= asksForPassword(tab, load.url)));
  return (await Promise.all(answers)).includes(true);
}
