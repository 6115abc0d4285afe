import { once } from 'node:events';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ConnectOverCDPTransport, Page } from 'playwright-core';
import type { CdpClient } from '../links/cdp-client.ts';
import { announceRestoredFrames } from './back-forward-cache.ts';
import type { CdpCall, CdpEvent } from '../cdp-types.ts';

/** An unused folder. Otherwise Playwright makes one for each connection, which a dying worker leaves behind. */
const artifactsDir = join(tmpdir(), 'surf-no-artifacts');

// Attached while a page loads, Playwright can take a frame's request for a navigation of the page that never ends. It
// would wait for that before it scrolls to, pictures or chooses in an element.
process.env.PLAYWRIGHT_SKIP_NAVIGATION_CHECK = '1';

/** Connects Playwright to the one tab that a hub connection shows. Events that match `isOurs` are kept from it. */
export async function connectPlaywright(
  cdp: CdpClient,
  pageMs: number,
  isOurs: (event: CdpEvent) => boolean = () => false,
): Promise<Page> {
  // It takes a quarter of a second to load, and most rounds do without it.
  const { chromium } = await import('playwright-core');
  const transport: ConnectOverCDPTransport = {
    send: (message: CdpCall) =>
      cdp.relay(message, (reply) => transport.onmessage?.({ ...reply, id: message.id, sessionId: message.sessionId })),
    close: () => {},
  };
  cdp.listen((event) => isOurs(event) || transport.onmessage?.(event));
  announceRestoredFrames(cdp, (event) => transport.onmessage?.(event));
  cdp.ended.addEventListener('abort', () => transport.onclose?.());
  if (cdp.ended.aborted) throw new Error('The tab has gone.');
  const browser = await Promise.race([
    chromium.connectOverCDP(transport, { noDefaults: true, timeout: pageMs, artifactsDir }),
    // Playwright waits out its whole timeout for a page that was still being set up when the connection ended.
    once(cdp.ended, 'abort').then(() => undefined),
  ]);
  const page = browser?.contexts()[0]?.pages()[0];
  if (!page) throw new Error('The tab has gone.');
  page.setDefaultTimeout(pageMs);
  return page;
}
