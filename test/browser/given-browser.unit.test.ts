import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { GivenBrowser } from '../../src/browser/links/given-browser.ts';

test.for(['', 'user:password@'])('a relay that takes only WebSockets is linked, at ws://%shost', async (login) => {
  const relay = createServer((request) => request.socket.destroy());
  new WebSocketServer({ server: relay });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void relay.close());
  const address = `ws://${login}127.0.0.1:${(relay.address() as AddressInfo).port}/devtools/browser/1`;

  const link = await new GivenBrowser(address, { callMs: 60_000, freezeSeconds: 60 }, () => {}).open();

  expect(link.cdp.ended.aborted).toBe(false);
  link.close();
});
