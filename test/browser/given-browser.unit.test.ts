import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocketServer } from 'ws';
import { GivenBrowser } from '../../src/browser/links/given-browser.ts';

/** Starts a relay that takes any WebSocket, and gives its host and port. */
async function startRelay(onRequest: RequestListener): Promise<string> {
  const relay = createServer(onRequest);
  new WebSocketServer({ server: relay });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void relay.close());
  return `127.0.0.1:${(relay.address() as AddressInfo).port}`;
}

/** Connects to an address, and gives the id of the browser's run there, which is its WebSocket's path. */
async function runAt(address: string): Promise<string> {
  const link = await new GivenBrowser(address, { callMs: 60_000, freezeSeconds: 60 }, () => {}).open();
  link.close();
  return link.run;
}

test.for(['', 'user:password@'])('a relay that takes only WebSockets is linked, at ws://%shost', async (login) => {
  const host = await startRelay((request) => request.socket.destroy());

  expect(await runAt(`ws://${login}${host}/devtools/browser/1`)).toBe('/devtools/browser/1');
});

test("a relay's redirect is followed", async () => {
  const host = await startRelay(({ url, headers }, response) =>
    url === '/moved'
      ? response.end(JSON.stringify({ webSocketDebuggerUrl: `ws://${headers.host}/devtools/browser/2` }))
      : response.writeHead(308, { location: '/moved' }).end(),
  );

  expect(await runAt(`http://${host}`)).toBe('/devtools/browser/2');
});

test("a relay's refusal is named, and the password is not", async () => {
  const host = await startRelay((_, response) => response.writeHead(401).end('Unauthorized'));

  await expect(runAt(`http://user:password@${host}`)).rejects.toThrow(
    `No browser answers at http://${host}: it replied with HTTP 401.`,
  );
});
