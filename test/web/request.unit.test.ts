import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { expect, vi } from 'vitest';
import { request } from '../../src/web/http/request.ts';
import { html, redirect, test } from './fetch-site.ts';

const limits = { allowPrivate: false, maxBytes: 10_000, timeoutMs: 20_000 };
const get = (path: string, more = {}, host = 'site.example') =>
  request(`http://${host}${path}`, { ...limits, ...more });
const refusal = (code: string) => expect.objectContaining({ code });

test('a request says who it is, and keeps no cookie across a redirect', async ({ site }) => {
  const location = Buffer.from('/café').toString('latin1');
  site.serve({ '/': redirect(location, { 'set-cookie': 'a=1' }), '/caf%C3%A9': html('Here') });
  expect(await get('/')).toMatchObject({ url: 'http://site.example/caf%C3%A9', status: 200 });
  expect(site.requests[1]!.headers['user-agent']).toMatch(/^surf\/\d/);
  expect(site.requests[1]!.headers).not.toHaveProperty('cookie');
});

test('a name that rebinds is reached only at the address that was checked', async ({ site }) => {
  site.serve({ '/': redirect('/again') });
  const lookup = vi.fn().mockResolvedValue([{ address: '127.0.0.1', family: 4 }]);
  lookup.mockResolvedValueOnce([{ address: '93.184.215.14', family: 4 }]);
  await expect(get('/', { lookup }, 'rebind.example')).rejects.toEqual(refusal('private_network'));
  expect([site.pinned, site.asked()]).toEqual([['93.184.215.14'], ['rebind.example/']]);
});

test('a connection that was allowed to be private is not reused by a guarded request', async ({ site }) => {
  site.serve({ '/': html('Here') });
  await get('/', { allowPrivate: true, lookup: async () => [{ address: '127.0.0.1', family: 4 }] }, 'pool.example');
  await get('/', {}, 'pool.example');
  expect(site.pinned).toEqual(['127.0.0.1', '93.184.215.14']);
});

test.for([
  ['http://intranet.example/', 'private_network'],
  ['http://2130706433:PORT/', 'private_network'],
  ['file:///nothing', 'unsupported_scheme'],
  ['http://me:pw@site.example/', 'credential_url'],
  ['http://[', 'invalid_url'],
  ['http://gone.example/', 'host_not_found'],
])('a redirect to %s is refused as %s', async ([to, code], { site }) => {
  site.serve({ '/': redirect(to!.replace('PORT', String(site.port))) });
  await expect(get('/')).rejects.toEqual(refusal(code!));
  expect(site.requests).toHaveLength(1);
});

test('a loop of redirects ends', async ({ site }) => {
  site.serve({ '/': redirect('/') });
  await expect(get('/')).rejects.toEqual(refusal('too_many_redirects'));
  expect(site.requests).toHaveLength(11);
});

test.for([
  ['gzip', gzipSync],
  ['br', brotliCompressSync],
  ['deflate', deflateSync],
] as const)('%s is decompressed within the limit, and only whole', async ([name, compress], { site }) => {
  const packed = (body: Buffer) => html(body, 200, { 'content-encoding': name });
  site.serve({
    '/': packed(compress('a'.repeat(10_000))),
    '/bomb': packed(compress('a'.repeat(10_001))),
    '/cut': packed(compress('a'.repeat(5000)).subarray(0, -3)),
  });
  expect((await get('/')).body).toHaveLength(10_000);
  expect((await get('/', { maxBytes: Number.MAX_SAFE_INTEGER })).body).toHaveLength(10_000);
  await expect(get('/bomb')).rejects.toEqual(refusal('response_too_large'));
  await expect(get('/cut')).rejects.toEqual(refusal('request_broken'));
});

test('a body that is too long, or broken off, is refused', async ({ site }) => {
  site.serve({
    '/declared': (response) => response.writeHead(200, { 'content-length': 10_001 }).flushHeaders(),
    '/endless': (response) => response.write('a'.repeat(10_001)),
    '/cut': (response) => response.writeHead(200, { 'content-length': 99 }).write('a', () => response.destroy()),
  });
  await expect(get('/declared')).rejects.toEqual(refusal('response_too_large'));
  await expect(get('/endless')).rejects.toEqual(refusal('response_too_large'));
  await expect(get('/cut')).rejects.toEqual(refusal('request_broken'));
});

test('the time limit covers a slow drip, a silent server and a silent resolver', async ({ site }) => {
  site.serve({
    '/silent': () => {},
    '/drip': (response) => {
      const timer = setInterval(() => response.write('a'), 10);
      response.on('close', () => clearInterval(timer));
    },
  });
  for (const [path, lookup] of [['/drip'], ['/silent'], ['/', () => new Promise(() => {})]] as const)
    await expect(get(path, { timeoutMs: 150, lookup })).rejects.toEqual(refusal('fetch_timeout'));
});

test('a 429 is waited out if the time allows, and is otherwise reported at once', async ({ site }) => {
  const times: number[] = [];
  site.serve({
    '/': (response, asked) =>
      (times.push(Date.now()) === 1 ? html('', 429, { 'retry-after': '1' }) : html('Here'))(response, asked),
    '/long': html('', 429, { 'retry-after': '3600' }),
  });
  expect((await get('/')).status).toBe(200);
  expect(times[1]! - times[0]!).toBeGreaterThanOrEqual(1000);
  await expect(get('/long')).rejects.toEqual(refusal('rate_limited'));
  expect(site.asked()).toHaveLength(3);
});
