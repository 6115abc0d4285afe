import { test as base, expect, vi } from 'vitest';
import { sourceCheckView } from '../../src/contract/web/source-check.ts';
import { checkSources, type CheckOptions } from '../../src/web/search/check-sources.ts';
import { article, startCitedPages, type CitedPages } from './cited-pages.ts';

const test = base.extend<{ pages: CitedPages }>({
  async pages({}, use) {
    const pages = await startCitedPages();
    await use(pages);
    pages.close();
  },
});

// With the machine's own proxy, a name would be sent there and not to the stand-in resolver.
vi.stubEnv('no_proxy', '*');

const CLAIM = 'Migrating to the App Router takes 3 steps in Next.js 15.';

/** No name resolves, so only the test's own server can be reached. */
async function outcomes(urls: string[], options: CheckOptions = {}, claim = CLAIM): Promise<string[]> {
  const text = urls.map((url) => `${claim} ([source](${url}))`).join('\n\n');
  const check = await checkSources([{ text }], { allow_private: true, lookup: async () => [], ...options });
  return sourceCheckView.parse(check).sources.map(({ status, reason }) => `${status} ${reason ?? ''}`.trim());
}

test('only a page that is gone is dead, and only one that was read is unsupported', async ({ pages }) => {
  const expected = {
    [pages.guide]: 'supported',
    [pages.oldGuide]: 'unsupported number_missing',
    [pages.serve('/jam', article('Jam', 'Boil the pears with honey.'))]: 'unsupported words_missing',
    [pages.gone]: 'dead not_found',
    [pages.serve('/soft', '<h1>Page not found</h1>')]: 'dead not_found',
    'https://no-such-name.example/a': 'dead host_not_found',
    [pages.members]: 'unchecked sign_in',
    [pages.forbidden]: 'unchecked blocked',
    [pages.serve('/down', 'Down', 503)]: 'unchecked blocked',
    [pages.app]: 'unchecked needs_browser',
    [pages.grant]: 'unchecked other_language',
  };

  expect(await outcomes(Object.keys(expected))).toEqual(Object.values(expected));
});

test('a private address is not asked for without leave', async ({ pages }) => {
  expect(await outcomes([pages.guide], { allow_private: undefined })).toEqual(['unchecked private']);
  expect(pages.asked).toEqual([]);
});

test("a resolver's own failure does not make a name dead", async ({ pages }) => {
  const failing = (code: string) => ({ lookup: () => Promise.reject(Object.assign(new Error(code), { code })) });
  const urls = [pages.guide, 'https://a.example/a'];

  expect(await outcomes(urls, failing('EAI_AGAIN'))).toEqual(['supported', 'unchecked host_not_found']);
  expect(await outcomes(urls, failing('ENOTFOUND'))).toEqual(['supported', 'dead host_not_found']);
});

test('with no network, nothing is dead', async () => {
  expect(await outcomes(['https://a.example/a'])).toEqual(['unchecked host_not_found']);
});

test("what a page says outside its main content counts, and so does its metadata's date", async ({ pages }) => {
  const dated = '<meta property="og:published_time" content="2026-05-05T10:00:00Z">';
  const url = pages.serve('/aside', `${dated}${article('Jam', 'Boil the pears.')}<footer>${CLAIM}</footer>`);

  expect(await outcomes([url], {}, `As of May 5, 2026, ${CLAIM}`)).toEqual(['supported']);
});

test('a redirect to the front page is not checked, and a page in a list of sources is only live', async ({ pages }) => {
  pages.serve('/', article('Home', 'Welcome.'));
  const moved = pages.route('/moved', (_, response) => response.writeHead(301, { location: '/' }).end());

  const { sources } = await checkSources([{ text: `${CLAIM} ${moved}\n\nSources:\n\n- ${pages.guide}` }], {
    allow_private: true,
  });

  expect(sources).toMatchObject([{ status: 'unchecked', reason: 'moved' }, { status: 'live' }]);
});

test('a check that runs out of time says so', async ({ pages }) => {
  expect(await outcomes([pages.route('/silent', () => {})], { limitMs: 20 })).toEqual(['unchecked not_fetched']);
});

test('a check that is stopped says what it did not fetch', async ({ pages }) => {
  const stop = new AbortController();
  const slow = pages.route('/slow', () => stop.abort());

  expect(await outcomes([slow], { signal: stop.signal })).toEqual(['unchecked not_fetched']);
});

test.for([
  ['The harbour ferry does not sail on winter mornings.', 'The harbour ferry sails on winter mornings.', false],
  ['The harbour ferry sails on winter mornings.', 'The harbour ferry never sails on winter mornings.', false],
  ['The harbour water fell to -4 °C last winter.', 'The harbour water fell to 4 °C last winter.', false],
  ['The harbour water fell to 4 °C last winter.', 'The harbour water fell to −4 °C last winter.', false],
  ["The harbour ferry doesn't sail on winter mornings.", 'The harbour ferry never sails on winter mornings.', true],
  ['The harbour ferry sails on winter mornings.', 'The harbour ferry sails on winter mornings, not at night.', true],
  ['The harbour ferry carries 40 bicycles.', 'The harbour ferry carries 30-40 bicycles.', true],
] as const)('"%s" is judged with its sign against "%s"', async ([claim, sentence, isHeld], { pages }) => {
  const url = pages.serve('/ferry', article('Ferries', sentence));

  expect(await outcomes([url], {}, claim)).toEqual([isHeld ? 'supported' : 'unchecked may_contradict']);
});
