import { findBrowser } from '../../home/programs.ts';
import type { Guard } from '../../web/http/guard.ts';
import { startGuardProxy, type GuardProxy } from '../../web/http/proxy.ts';
import type { CdpClient } from '../links/cdp-client.ts';
import { PageLoader, type LoadedPage, type LoadLimits } from './load.ts';
import type { JsonCall } from './page-requests.ts';
import { startPipedBrowser, type PipedBrowser } from './piped-browser.ts';

const BODY_MS = 10_000;

type IsolatedPage = LoadedPage & { jsonCalls: JsonCall[] };

/** Gives the proxy its password when it asks, which Chrome then remembers. A site that asks gets none. */
async function logInToProxy(
  cdp: CdpClient,
  sessionId: string,
  { username, password }: GuardProxy,
): Promise<() => void> {
  await cdp.call('Fetch.enable', { handleAuthRequests: true, patterns: [{ resourceType: 'Document' }] }, sessionId);
  return cdp.listen(({ method, params, sessionId: from }) => {
    if (from !== sessionId) return;
    if (method === 'Fetch.requestPaused') cdp.tell('Fetch.continueRequest', { requestId: params.requestId }, from);
    if (method !== 'Fetch.authRequired') return;
    const authChallengeResponse =
      params.authChallenge.source === 'Proxy'
        ? ({ response: 'ProvideCredentials', username, password } as const)
        : ({ response: 'CancelAuth' } as const);
    cdp.tell('Fetch.continueWithAuth', { requestId: params.requestId, authChallengeResponse }, from);
  });
}

/** Loads a page in a context of its own, which shares no cookies with another and reaches only the proxy. */
async function loadThrough(proxy: GuardProxy, cdp: CdpClient, url: string, limits: LoadLimits): Promise<IsolatedPage> {
  const { browserContextId } = await cdp.call('Target.createBrowserContext', {
    proxyServer: proxy.url,
    // By default Chrome goes straight to loopback and link-local addresses.
    proxyBypassList: '<-loopback>',
  });
  let stopListening: (() => void) | undefined;
  try {
    await cdp.call('Browser.setDownloadBehavior', { behavior: 'deny', browserContextId });
    const { targetId } = await cdp.call('Target.createTarget', { url: 'about:blank', browserContextId });
    const sessionId = await cdp.attach(targetId);
    stopListening = await logInToProxy(cdp, sessionId, proxy);
    const loader = new PageLoader(cdp, targetId, sessionId, proxy.failureAt);
    const page = await loader.load(url, limits, false);
    return { ...page, jsonCalls: await loader.requests.jsonCalls(cdp.sender(sessionId, BODY_MS), limits.maxBytes) };
  } finally {
    stopListening?.();
    cdp.tell('Target.disposeBrowserContext', { browserContextId });
  }
}

/** A throw-away browser for the addresses of one call. It starts with the first page. */
export class IsolatedBrowser {
  private browser: PipedBrowser | undefined;
  private readonly closing: Promise<void>[] = [];
  private isClosed = false;

  /** `chrome` is the configured program, if there is one. */
  constructor(private readonly chrome: string | null) {}

  async render(url: string, guard: Guard, limits: LoadLimits): Promise<IsolatedPage> {
    limits.signal.throwIfAborted();
    if (this.isClosed) throw new Error('The browser has been closed.');
    // A browser that has crashed is replaced, so that one page does not fail those after it.
    if (this.browser?.hasFailed) {
      this.closing.push(this.browser.close());
      this.browser = undefined;
    }
    const { cdp } = await (this.browser ??= startPipedBrowser(findBrowser(this.chrome))).link;
    const proxy = await startGuardProxy(guard);
    return loadThrough(proxy, cdp, url, limits).finally(proxy.close);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.closing, this.browser?.close()]);
  }
}
