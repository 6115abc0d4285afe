import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { browsePlanView, enrichmentView, searchView, verifyView } from '../../src/contract/web/search-views.ts';
import { test as base } from '../cli/shell.ts';
import { startCitedPages, type CitedPages } from './cited-pages.ts';

const test = base.extend<{ pages: CitedPages }>({
  async pages({}, use) {
    const pages = await startCitedPages();
    await use(pages);
    pages.close();
  },
});

const QUERY = 'Next.js 15 app router migration';

test('piped results are fetched, and a snippet is no evidence', async ({ surf, pages }) => {
  const rows = [pages.oldGuide, pages.gone, pages.app, '...'].map((url) => ({ url, title: QUERY, snippet: QUERY }));
  // As PowerShell saves it.
  const stdin = Buffer.from(`\uFEFF${JSON.stringify(rows, null, 2).replaceAll('\n', '\r\n')}`, 'utf16le');

  const { json, code, stderr } = await surf(['search', QUERY, '--stdin-results', '--allow-private', '--json'], {
    stdin,
  });

  expect([code, searchView.parse(json).evidenceStatus]).toEqual([0, 'browse-needed']);
  expect(stderr).toContain('left out: 4');
  expect(json.enrichment.ledger).toMatchObject({ supported: [], pending: ['c1'] });
  expect(json.escalation.actions.map(({ url }: { url: string }) => url)).toEqual([pages.app, pages.oldGuide]);
});

test('--verify reads one address', async ({ surf, pages }) => {
  const { json } = await surf(['search', '--verify', pages.guide, '--allow-private', '--json']);

  expect(verifyView.parse(json)).toMatchObject({ ok: true, title: 'Upgrading', chromeUsed: false });
  expect(json.textExcerpt).toContain('takes 3 steps');
});

test('SearXNG may be private, and its results may not', async ({ surf, pages }) => {
  pages.serve('/searx/search', JSON.stringify({ results: [{ url: pages.guide }] }), 200, 'application/json');
  const env = { SURF_SEARXNG_URL: `${pages.origin}/searx/` };

  const { json } = await surf(['web.search', `!! ${QUERY}`, '--max-results', '1', '--json'], { env });

  expect(json).toMatchObject({ evidenceStatus: 'insufficient', escalation: { needed: false } });
  expect(json.enrichment.candidates).toMatchObject([{ fetch: { errorCode: 'private_network' } }]);
  expect(pages.asked).toEqual(['/searx/search?q=Next.js+15+app+router+migration&format=json']);
  expect((await surf(['web.search', QUERY, '--allow-private'], { env })).stdout).toMatch(
    /^Evidence: sufficient[^]+takes 3 steps/,
  );
});

test('each research command reads what the one before it wrote', async ({ surf, folder, pages }) => {
  const research = async (saveAs: string, line: string, ...more: string[]) => {
    const { stdout, json } = await surf(['research', ...line.split(' '), ...more, '--json'], { cwd: folder });
    writeFileSync(join(folder, saveAs), stdout);
    return json;
  };
  writeFileSync(
    join(folder, 'exa.json'),
    [pages.guide, pages.members].map((url) => JSON.stringify({ url })).join('\n'),
  );

  await research('plan.json', 'plan --query', `${QUERY}, and Vercel pricing`);
  await research('results.json', 'normalize-results --file exa.json --backend exa');
  const enrichment = await research(
    'enrichment.json',
    'enrich-fetch --plan plan.json --results results.json --allow-private',
  );
  const browse = await research('browse.json', 'browse-plan --plan plan.json --enrichment enrichment.json');

  expect(enrichmentView.parse(enrichment).summary).toMatchObject({ supported: ['c1'], pending: ['c2'] });
  expect(browsePlanView.parse(browse).summary).toMatchObject({ reasons: ['sign-in', 'constraints-not-found'] });
});
