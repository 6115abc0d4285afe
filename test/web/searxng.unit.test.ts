import { expect, test } from 'vitest';
import { failureOf } from '../../src/base/errors.ts';
import { planFor } from '../../src/web/search/plan.ts';
import { searchSearxng } from '../../src/web/search/searxng.ts';
import { startWeb } from '../browser/web.ts';

const plan = planFor('what is the ferry timetable');

test.for<[string, number, string, RegExp]>([
  ['JSON is turned off', 403, 'Forbidden', /`search\.formats`/],
  ['it redirects', 302, '', /redirects to \/elsewhere/],
  ['it is another site', 200, '<html>', /did not answer with its JSON/],
  ['its engines have failed', 200, '{"results":[],"unresponsive_engines":[["bing","CAPTCHA"]]}', /CAPTCHA/],
])('a search says so when %s', async ([, status, body, said], { onTestFinished }) => {
  const web = await startWeb();
  onTestFinished(() => web.close());
  web.route('/search', (_, response) => response.writeHead(status, { location: '/elsewhere' }).end(body));

  const { code, message, hint } = failureOf(await searchSearxng(web.origin, plan, 5).catch((error: unknown) => error));

  expect(code).toBe('search_failed');
  expect(`${message} ${hint}`).toMatch(said);
});

test("the plan's other queries are asked while there are too few results", async ({ onTestFinished }) => {
  const web = await startWeb();
  onTestFinished(() => web.close());
  const instance = web.route('/search', ({ url }, response) => {
    const query = new URL(url!, web.origin).searchParams.get('q');
    response.end(JSON.stringify({ results: [{ url: `https://a.example/${query}`, title: query }] }));
  });
  const titles = async (wanted: number) =>
    (await searchSearxng(instance, plan, wanted)).results.map(({ title }) => title);

  expect(await titles(1)).toEqual(['what is the ferry timetable']);
  expect(await titles(5)).toEqual(['what is the ferry timetable', 'ferry timetable']);
});
