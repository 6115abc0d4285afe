import { expect, vi } from 'vitest';
import { endpointFor, endpoints } from '../../src/web/fetch/endpoints/rows.ts';
import { fetchPage } from '../../src/web/fetch/index.ts';
import { samples } from './endpoint-samples.ts';
import { article, browser, html, json, test, typed } from './fetch-site.ts';

// yt-dlp is a process of its own, which the stand-in network does not hold.
vi.mock('../../src/web/fetch/video.ts', () => ({ readVideo: () => Promise.reject(new Error('No yt-dlp.')) }));

const served = (answer: unknown) =>
  typeof answer === 'function'
    ? (answer as never)
    : typeof answer === 'string'
      ? typed('text/plain', answer)
      : json(answer);

test.for(samples)('$page is written as Markdown', async ({ page, answers, shows }, { site }) => {
  for (const name of ['npm_config_registry', 'NPM_CONFIG_REGISTRY']) vi.stubEnv(name, 'https://registry.example/');
  site.serve(Object.fromEntries(Object.entries(answers).map(([address, answer]) => [address, served(answer)])));
  const { content, source, ok } = await fetchPage(page);
  const asked = Object.keys(answers).map((address) => expect.stringContaining(address));
  expect([ok, source, site.asked()]).toEqual([true, 'public_endpoint', asked]);
  expect(content).toMatch(shows);
  expect(content).not.toMatch(/undefined|\[object|\{"|<p>|&#|NaN/);
});

test('every row has a sample', () => {
  expect(new Set(samples.map(({ page }) => endpointFor(new URL(`https://${page}`))?.endpoint))).toEqual(
    new Set(endpoints),
  );
});

test.for([
  'medium.example/@writer',
  'blog.example/@writer/2024',
  'site.example/questions/12/how',
  'site.example/wiki/Tide',
  'site.example/package/left',
  'notgithub.com/o/r',
  'github.com.site.example/o/r',
  'github.com:8443/o/r',
  'github.com/topics/tides',
  'github.com/o/r/releases',
  'stackoverflow.com/questions/tagged/tides',
  'news.ycombinator.com/item?id=x',
  'dev.to/t/tides',
  'en.wikipedia.org/wiki/Tide',
  'doi.org/10.1000/182',
  'web.archive.org/web/2020/https://site.example/',
])('%s is read as the page that it is', async (page, { site }) => {
  site.serve({ [page]: html(article()) });
  expect([(await fetchPage(page)).source, site.asked()]).toEqual(['fetch', [page]]);
});

test.for([html('', 403), html(article()), json({ message: 'Moved' }), json(null)])(
  'if an endpoint fails or has changed, the page is read (%#)',
  async (route, { site }) => {
    site.serve({ 'pypi.example/pypi/tides/json': route, 'pypi.example/project/tides/': html(article()) });
    expect(await fetchPage('pypi.example/project/tides/')).toMatchObject({ ok: true, source: 'fetch' });
  },
);

test("a part of an endpoint's data stands in only for a page that cannot be read", async ({ site }) => {
  site.serve({ '/repos/o/r': json({ full_name: 'o/r' }), '/repos/o/r/readme': html('', 403), '/o/r': html(article()) });
  expect(await fetchPage('github.com/o/r')).toMatchObject({ source: 'fetch' });
  site.serve({ '/o/r': html('', 500) });
  expect(await fetchPage('github.com/o/r')).toMatchObject({
    content: '# o/r',
    warnings: [expect.any(String), expect.any(String)],
  });
});

test("an endpoint's 429 is not got round, and endpoints can be turned off", async ({ site }) => {
  site.serve({ 'lobste.rs/s/abc.json': html('', 429, { 'retry-after': '3600' }), 'lobste.rs/s/abc': html(article()) });
  expect((await fetchPage('lobste.rs/s/abc', { render: browser() })).error?.code).toBe('rate_limited');
  expect((await fetchPage('lobste.rs/s/abc', { public_endpoints: false })).ok).toBe(true);
  expect(site.asked()).toEqual(['lobste.rs/s/abc.json', 'lobste.rs/s/abc']);
});
