import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect } from 'vitest';
import { connectMcp } from '../agents/client.ts';
import { DIST } from '../support/cli.ts';
import { test as base, gate, MARKED, say } from '../support/fixtures.ts';
import type { World } from '../support/world.ts';
import { settledRun, startRun } from '../workflows/support.ts';
import { startCitedPages, type CitedPages } from './cited-pages.ts';

const test = base.extend<{ pages: CitedPages }>({
  async pages({}, use) {
    const pages = await startCitedPages();
    await use(pages);
    pages.close();
  },
});

const deepPrompt = (query: string): string => `Search the web for this:\n\n${query}`;
const CLAIM = 'Migrating to the App Router takes 3 steps in Next.js 15.';

/** Scripts the site's answer to a search, and holds it back until `open` is called. */
function heldAnswer(world: World, query: string, text: string) {
  const held = gate();
  world.site.script(deepPrompt(query), { steps: [held.pause, say(text), MARKED] });
  return { open: held.open, sends: () => world.sends(deepPrompt(query)).length };
}

test('--deep sends one prompt though its caller is killed, and the cited page is the evidence', async ({
  world,
  pages,
}) => {
  const query = '서울시 2026 청년 지원금';
  const answer = heldAnswer(world, query, `월 50만 원입니다. ${pages.grant} `);
  const args = ['search', query, '--deep', '--vendor', 'grok', '--json', '--allow-private-sources'];
  const first = world.start(args);
  await first.printed('stderr', /sends one prompt to Grok/);
  first.child.kill('SIGKILL');
  answer.open();

  const { json, stderr } = await world.surf(args);

  expect(stderr).toContain('No other prompt is sent');
  expect(json).toMatchObject({ evidenceStatus: 'sufficient', deep: { vendor: 'grok', error: null } });
  expect(json.enrichment.ledger.constraints[0].evidence).toMatchObject([{ url: pages.grant }]);
  expect(answer.sends()).toBe(1);
});

test('no prompt is sent without --deep, or when the results suffice', async ({ world, pages }) => {
  const [query, sent] = ['Next.js 15 app router migration', world.site.ledger.length];
  const search = (...flags: string[]) => world.surf(['web.search', query, ...flags, '--json'], { stdin: pages.guide });

  expect((await search()).json.error.code).toBe('no_search_source');
  expect((await search('--vendor', 'grok')).json.error.message).toContain('--deep');
  expect((await search('--deep', '--stdin-results', '--allow-private')).json).toMatchObject({
    evidenceStatus: 'sufficient',
    deep: null,
  });
  expect(world.site.ledger).toHaveLength(sent);
  expect((await world.surf(['search', query])).stderr).toContain('surf web.search');
});

test("over MCP, the same call finds its round, and the results' leave does not pass to the answer's", async ({
  world,
  pages,
}) => {
  const query = 'router migration steps';
  const answer = heldAnswer(world, query, `${CLAIM} ${pages.guide} `);
  const { call } = await connectMcp(world, '--max-wait', '1s');
  const input = { query, results: [{ url: pages.gone }], allow_private: true, deep: true, vendor: 'chatgpt' };

  const waiting = await call('surf_web_search', input);
  answer.open();
  await world.ended(waiting.deep.roundId);
  const found = await call('surf_web_search', input);

  expect(waiting.next).toContain('same call');
  expect(found.pages).toMatchObject([{ verdict: 'page_not_found' }, { url: pages.guide, verdict: 'private_network' }]);
  expect([found.evidenceStatus, answer.sends()]).toEqual(['insufficient', 1]);
  expect(pages.asked).not.toContain('/docs/app');
});

test("over MCP, a result that never answers fails when the call's time is up", async ({ world, pages }) => {
  const { call } = await connectMcp(world, '--max-wait', '1s', '--tools', 'web,research');
  const plan = await call('surf_research_plan', { query: 'router' });
  const input = { results: [{ url: pages.route('/silent', () => {}) }], allow_private: true, timeout_ms: 600_000 };

  const [found, enriched] = await Promise.all([
    call('surf_web_search', { ...input, query: 'router' }),
    call('surf_research_enrich_fetch', { ...input, plan }),
  ]);

  expect(found.pages).toMatchObject([{ verdict: 'fetch_timeout' }]);
  expect(enriched.candidates).toMatchObject([{ fetch: { errorCode: 'fetch_timeout' } }]);
});

test('research steps hand values on, and a search step that is taken again finds its round', async ({
  world,
  pages,
}) => {
  const query = 'app router steps';
  const answer = heldAnswer(world, query, `${CLAIM} ${pages.guide} `);
  const id = await startRun(world, [
    { tool: 'research plan', args: { query }, as: 'plan' },
    {
      tool: 'research enrich-fetch',
      args: { plan: '%{plan}', results: [{ url: pages.guide }], allow_private: true },
      as: 'read',
    },
    { tool: 'web.search', args: { query, deep: true, allow_private_sources: true }, as: 'found' },
    { yield: '%{read.summary.status} %{found.evidenceStatus}' },
  ]);
  await expect.poll(answer.sends).toBe(1);
  // By then the round has been answered and collected, so only the step's key can find it.
  const hasDied = world.sabotage('before:step.finished');
  answer.open();

  expect(await settledRun(world, id)).toMatchObject({ output: 'complete sufficient' });
  expect([hasDied(), answer.sends()]).toEqual([true, 1]);
});

test("every caller can check an answer's sources, which leaves the answer as it is", async ({
  world,
  pages,
  prompt,
}) => {
  const answer = [pages.guide, pages.oldGuide, pages.gone].map((url) => `${CLAIM} ([source](${url}))`).join('\n\n');
  world.site.script(prompt, { answer });
  const flags = { check_sources: true, allow_private_sources: true };
  const counts = { supported: 1, unsupported: 1, dead: 1 };

  const { stdout, stderr, code } = await world.surf(['ask', prompt, '--check-sources', '--allow-private-sources']);
  const id = /^Round (\w+)/.exec(stderr)![1]!;

  expect([code, stdout]).toEqual([0, `${answer}\n`]);
  expect(stderr).toContain('Sources: 1 dead, 1 unsupported, 1 supported.');
  expect(stderr).toContain('number missing: 3, 15');
  expect((await world.surf(['result', id, '--check-sources', '--json'])).json).toMatchObject({
    response: answer,
    source_check: { counts: { unchecked: 3 } },
  });
  expect(
    (await (await connectMcp(world)).call('surf_result', { id, check_sources: true })).source_check.counts.unchecked,
  ).toBe(3);
  const surf = await createRequire(import.meta.url)(join(DIST, 'client.cjs')).connect({ env: world.env });
  expect((await surf.answer(id, flags)).source_check.counts).toMatchObject(counts);
  const run = await startRun(world, [
    { tool: 'ask', args: { prompt, ...flags }, as: 'asked' },
    { tool: 'result', args: { id, ...flags }, as: 'earlier' },
    { yield: ['%{asked}', '%{asked.source_check.counts}', '%{earlier.source_check.counts}'] },
  ]);
  expect((await settledRun(world, run)).output).toMatchObject([answer, counts, counts]);
  expect(await world.status(id)).not.toHaveProperty('source_check');
});

test('a check that could not be made is refused before the prompt is sent', async ({ world, prompt }) => {
  const { code, stderr } = await world.surf(['ask', prompt, '--check-sources', '--detach']);

  expect([code, world.sends(prompt)]).toEqual([2, []]);
  expect(stderr).toContain('surf result ID --wait --check-sources');
});

test("each of a panel's answers has its own notes", async ({ world, pages, prompt }) => {
  world.site.script(prompt, { answer: `${CLAIM}[1]\n\n[1] ${pages.guide}` }, 'chatgpt');
  world.site.script(prompt, { answer: `${CLAIM}[1]\n\n[1] ${pages.oldGuide}` }, 'grok');
  const flags = ['--provider', 'chatgpt,grok', '--check-sources', '--allow-private-sources', '--json'];

  const { json } = await world.surf(['ask', prompt, ...flags]);

  expect(json.source_check.sources).toMatchObject([
    { url: pages.guide, status: 'supported' },
    { url: pages.oldGuide, status: 'unsupported' },
  ]);
});
