import { expect, vi } from 'vitest';
import { request } from '../../src/web/http/request.ts';
import { html, startProxy, test, type Site } from './fetch-site.ts';

const limits = { allowPrivate: false, maxBytes: 10_000, timeoutMs: 20_000 };

async function useProxy(site: Site): Promise<string[]> {
  const { url, targets } = await startProxy(site.port);
  vi.stubEnv('http_proxy', url).stubEnv('no_proxy', 'direct.example');
  site.serve({ '/': html('Here') });
  return targets;
}

test("a proxy's refusal is not taken for the site's", async ({ site }) => {
  await useProxy(site);
  await expect(request('http://denied.example/', { ...limits, allowPrivate: true })).rejects.toThrow(/proxy.*403/);
});

test("the environment's proxy is given the checked address, and the site its name", async ({ site }) => {
  const targets = await useProxy(site);
  for (const host of ['site.example', 'direct.example']) await request(`http://${host}/`, limits);
  await expect(request('http://intranet.example/', limits)).rejects.toMatchObject({ code: 'private_network' });
  expect([targets, site.asked()]).toEqual([['93.184.215.14:80'], ['site.example/', 'direct.example/']]);
});

test('the proxy resolves a name only if private addresses are allowed', async ({ site }) => {
  const targets = await useProxy(site);
  await expect(request('http://gone.example/', limits)).rejects.toMatchObject({ code: 'host_not_found' });
  await request('http://gone.example/', { ...limits, allowPrivate: true });
  expect(targets).toEqual(['gone.example:80']);
});
