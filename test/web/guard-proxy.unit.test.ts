import { once } from 'node:events';
import { createServer, request, type IncomingMessage } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished, test, vi } from 'vitest';
import { mayHavePassed } from '../../src/browser/render/hand-over.ts';
import type { Guard } from '../../src/web/http/guard.ts';
import { startGuardProxy } from '../../src/web/http/proxy.ts';

/** A server that says what it was asked, also through a tunnel, as a proxy would be. */
async function startEcho() {
  const asked: string[] = [];
  const server = createServer(({ url, headers }, response) => {
    asked.push(url!);
    response.end(JSON.stringify(headers));
  }).on('connect', ({ url }, socket) => (asked.push(`CONNECT ${url}`), socket.end('HTTP/1.1 200 OK\r\n\r\n')));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { asked, host: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

async function startProxy(guard: Guard) {
  const proxy = await startGuardProxy(guard);
  onTestFinished(proxy.close);
  async function ask(method: 'GET' | 'CONNECT', path: string, password = proxy.password) {
    const headers = { 'proxy-authorization': `Basic ${btoa(`${proxy.username}:${password}`)}` };
    const sent = request(proxy.url, { method, path, headers, agent: false }).end();
    const [reply, tunnel] = (await once(sent, method === 'GET' ? 'response' : 'connect')) as [IncomingMessage, Socket?];
    tunnel?.destroy();
    return { status: reply.statusCode, body: tunnel ? '' : await text(reply) };
  }
  return { ...proxy, ask };
}

test('the proxy serves only those who have its password, and does not pass that on', async () => {
  const [{ asked, host }, { ask }] = await Promise.all([startEcho(), startProxy({ allowPrivate: true })]);

  expect(await ask('GET', `http://${host}/a`, 'guess')).toMatchObject({ status: 407 });
  expect(await ask('CONNECT', host, '')).toMatchObject({ status: 407 });
  expect(await ask('GET', `http://${host}/b?c`)).toEqual({ status: 200, body: expect.not.stringContaining('proxy-') });
  expect(asked).toEqual(['/b?c']);
});

test('a request or a tunnel to a private address is cut off, and the reason is kept', async () => {
  const lookup = async () => [{ address: '127.0.0.1', family: 4 }];
  const [{ asked, host }, proxy] = await Promise.all([startEcho(), startProxy({ allowPrivate: false, lookup })]);

  await expect(proxy.ask('GET', `http://${host}/`)).rejects.toThrow('socket hang up');
  await expect(proxy.ask('CONNECT', host.replace('127.0.0.1', 'inside.example'))).rejects.toThrow('socket hang up');
  expect(proxy.failureAt('inside.example')?.message).toContain('(127.0.0.1) is a private');
  expect(asked).toEqual([]);
});

test("the environment's own proxy is asked for a tunnel", async () => {
  const [{ asked, host }, { ask }] = await Promise.all([
    startEcho(),
    startProxy({ allowPrivate: true, lookup: async () => [] }),
  ]);
  vi.stubEnv('https_proxy', `http://${host}`).stubEnv('no_proxy', 'none.example');
  onTestFinished(() => void vi.unstubAllEnvs());

  expect(await ask('CONNECT', 'site.example:443')).toMatchObject({ status: 200 });
  expect(asked).toEqual(['CONNECT site.example:443']);
});

test.for([
  ['https://a.example/login?next=1', 'Sign in', false],
  ['https://a.example/sessions/two-factor', 'Enter your code', false],
  ['https://id.example/oauth2/authorize?state=1', 'Allow access?', false],
  ['about:blank', '', false],
  ['https://a.example/docs/authentication#top', 'Authentication', true],
  ['https://app.a.example/home', 'Home', true],
] as const)('a tab at %s, titled %j, may be past a sign-in: %s', ([url, title, expected]) => {
  const wall = { url: 'https://a.example/login', title: 'Sign in' };
  expect(mayHavePassed({ url, title }, wall, 'https://a.example/docs/authentication')).toBe(expected);
});
