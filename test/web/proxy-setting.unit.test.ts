import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect, type AddressInfo } from 'node:net';
import { expect, onTestFinished, vi } from 'vitest';
import { request } from '../../src/web/http/request.ts';
import { html, test, type Site } from './fetch-site.ts';

const limits = { allowPrivate: false, maxBytes: 10_000, timeoutMs: 20_000 };

/** A proxy that notes where each tunnel was to go, and leads it to the test's site. */
async function startProxy(site: Site): Promise<string[]> {
  const targets: string[] = [];
  const proxy = createServer().on('connect', ({ url }, client) => {
    targets.push(url!);
    const upstream = connect(site.port, '127.0.0.1').on('error', () => {});
    client.on('error', () => {}).write('HTTP/1.1 200 OK\r\n\r\n');
    client.pipe(upstream).pipe(client);
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  vi.stubEnv('http_proxy', `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`);
  vi.stubEnv('no_proxy', 'direct.example');
  site.serve({ '/': html('Here') });
  return targets;
}

test("the environment's proxy is given the checked address, and the site its name", async ({ site }) => {
  const targets = await startProxy(site);
  for (const host of ['site.example', 'direct.example']) await request(`http://${host}/`, limits);
  await expect(request('http://intranet.example/', limits)).rejects.toMatchObject({ code: 'private_network' });
  expect([targets, site.asked()]).toEqual([['93.184.215.14:80'], ['site.example/', 'direct.example/']]);
});

test('the proxy resolves a name only if private addresses are allowed', async ({ site }) => {
  const targets = await startProxy(site);
  await expect(request('http://gone.example/', limits)).rejects.toMatchObject({ code: 'host_not_found' });
  await request('http://gone.example/', { ...limits, allowPrivate: true });
  expect(targets).toEqual(['gone.example:80']);
});
