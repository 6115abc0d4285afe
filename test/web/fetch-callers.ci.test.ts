import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { connectMcp } from '../agents/client.ts';
import { test } from '../support/fixtures.ts';
import { article, html, PROSE, startSite, typed } from './fetch-site.ts';

async function ownSite() {
  const site = await startSite();
  onTestFinished(site.close);
  site.serve({ '/': html(article()), '/long': typed('text/plain', 'A line.\n'.repeat(9000)) });
  return site;
}

test('the MCP tool has the guard, pages long content, and keeps what it read of several', async ({ world }) => {
  const { origin, requests } = await ownSite();
  const { call } = await connectMcp(world);

  expect(await call('surf_fetch', { url: origin })).toMatchObject({
    isError: true,
    error: { code: 'private_network' },
  });
  expect(requests).toEqual([]);

  const long = await call('surf_fetch', { url: `${origin}/long`, allow_private: true });
  expect(long).toMatchObject({ ok: true, next_page: { cursor: expect.any(String) } });
  expect(await call('surf_fetch', { url: [`${origin}/missing`, origin], allow_private: true })).toMatchObject({
    isError: false,
    results: [{ status: 404 }, { title: 'Tides of the coast' }],
    content: expect.stringContaining(PROSE),
  });
});

test("a step has the guard, and its value is the page's content", async ({ world }) => {
  const { origin, requests } = await ownSite();
  expect((await world.surf(['do', `fetch ${origin}`])).stderr).toContain('private_network');
  expect(requests).toEqual([]);

  const file = join(world.folder, 'read.json');
  const step = { tool: 'fetch', args: { url: origin, allow_private: true, no_browser: true }, as: 'page' };
  writeFileSync(file, JSON.stringify({ steps: [step], output: '%{page.title}: %{page}' }));
  expect((await world.surf(['do', '--file', file])).stdout).toMatch(/^Tides of the coast: .*The tide rises/s);
});
