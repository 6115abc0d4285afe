import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { planView, resultsView } from '../../src/contract/web/search-views.ts';
import { browsePlanFor } from '../../src/web/search/browse-plan.ts';
import { planFor } from '../../src/web/search/plan.ts';
import { normalizeResults } from '../../src/web/search/results.ts';

describe('a plan', () => {
  test.for([
    ['Next.js 15 app router migration', ['Next.js 15 app router migration']],
    [
      '서울시 2026 청년 지원금은 얼마이고, 신청 기간은 언제인가요?',
      ['서울시 2026 청년 지원금은 얼마이고', '신청 기간은 언제인가요'],
    ],
    ['北京的青年补贴政策是什么，如何申请补贴', ['北京的青年补贴政策是什么', '如何申请补贴']],
    [
      'Wie hoch ist die Miete in Berlin und was kostet der Strom?',
      ['Wie hoch ist die Miete in Berlin', 'was kostet der Strom'],
    ],
    [
      '"war and peace, part 2" sales on May 5, 2026 and 1,200 Node 20.19.1 users',
      ['"war and peace, part 2" sales on May 5, 2026', '1,200 Node 20.19.1 users'],
    ],
    ['Rust, Go, Zig build speed site:a.example -java', ['Rust, Go', 'Zig build speed']],
    ['"to be or not to be"', ['"to be or not to be"']],
  ] as const)('of %s', ([query, constraints]) => {
    expect(planFor(query).constraints.map(({ text }) => text)).toEqual(constraints);
  });

  test('searches without stop words and particles, and keeps operators', () => {
    const keywords = (query: string) => planFor(query).atomicQueries[1]!.query;

    expect(keywords('What is the price of "the old man" in May 2026? site:a.example')).toBe(
      'price "the old man" May 2026 site:a.example',
    );
    expect(keywords('서울시의 청년 지원금은 언제')).toBe('서울시 청년 지원금');
    expect(keywords('東京の2026-05-05の天気')).toBe('東京 2026-05-05 天気');
  });

  test('with no word is refused', () => expect(() => planFor('site:a.example ?')).toThrow('no word'));

  test('of any query has the shape, and loses no word', () => {
    const word = fc.stringMatching(/^x[a-z]{4}\d?$/);
    const gap = fc.constantFrom(' ', ', ', ' and ', '; ', ' "', '" ', '。', ' 1,200 ');
    fc.assert(
      fc.property(fc.array(fc.tuple(word, gap), { minLength: 1, maxLength: 40 }), (pairs) => {
        const plan = planView.parse(planFor(pairs.flat().join('')));
        for (const [one] of pairs) expect(plan.constraints.map(({ text }) => text).join()).toContain(one);
      }),
      { seed: 1, numRuns: 60 },
    );
  });
});

describe('results', () => {
  const [url, title, snippet] = ['https://a.example/x', 'Title', 'Some words'];
  const normalized = (given: unknown) => resultsView.parse(normalizeResults(given, 'It', {}));

  test.for(
    Object.entries({
      Exa: { results: [{ id: '1', url, title, text: snippet }] },
      Tavily: { query: 'q', images: [], results: [{ url, title, content: snippet }] },
      Brave: {
        query: { original: 'q' },
        news: { results: [] },
        web: { results: [{ url, title, description: snippet }] },
      },
      Serper: { searchParameters: { q: 'q' }, organic: [{ link: url, title, snippet }] },
      Google: { url: { type: 'application/json' }, items: [{ link: url, title, snippet }] },
      Bing: { webPages: { value: [{ url, name: title, snippet }] } },
      Firecrawl: { data: { web: [{ url, title, description: snippet }] } },
      'a list': [{ href: url, title, summary: snippet }],
      'one row': { sourceUrl: ` ${url} `, Title: title, snippet },
      'several replies': [{ results: [] }, { results: [{ URL: url, title, snippet }] }],
    }),
  )('of %s', ([, given]) => {
    expect(normalized(given)).toMatchObject({ results: [{ url, title, snippet, rank: 1 }], dropped: [] });
  });

  test('that are no web address, or repeat one, are dropped with the reason', () => {
    const rows = [{ title }, url, `${url}/?utm_source=s#top`, { url: 'javascript:1' }, null, `${url}?page=2`];

    const output = normalized(rows);

    expect(output.results.map((row) => [row.rank, row.url])).toEqual([
      [1, url],
      [2, `${url}?page=2`],
    ]);
    expect(output.dropped.map(({ rank, reason }) => `${rank} ${reason}`)).toEqual([
      '1 missing-or-invalid-url',
      '3 duplicate-url',
      '4 missing-or-invalid-url',
      '5 missing-or-invalid-url',
    ]);
    expect(normalized(output).results).toEqual(output.results);
  });

  test("a service's error is refused in its own words, and is no empty list", () => {
    expect(() => normalized({ error: 'Invalid API key' })).toThrow('Invalid API key');
  });
});

describe('a browse plan', () => {
  const candidate = (url: string, fetch: object, rank = 1) => ({
    rank,
    url,
    title: '',
    fetch: { ok: false, verdict: 'blocked', status: null, errorCode: null, ...fetch },
  });
  const actionsFor = (query: string, ...candidates: ReturnType<typeof candidate>[]) =>
    browsePlanFor(planFor(query), {
      schemaVersion: 'research-fetch-enrichment-v1',
      candidates,
      summary: { pending: ['c1'] },
    }).actions;

  test('offers no browser for a private address, a page that is gone or another scheme', () => {
    const actions = actionsFor(
      'ferry times',
      candidate('http://localhost/', { errorCode: 'private_network' }),
      candidate('https://a.example/gone', { status: 404 }),
      candidate('file:///notes', {}),
      candidate('https://a.example/members', { verdict: 'auth_required' }, 4),
      candidate('https://a.example/app', { verdict: 'browser_required' }, 5),
    );

    expect(actions.flatMap(({ commands }) => commands)).toEqual([
      "surf fetch 'https://a.example/app' --browser required --query='ferry times'",
      "surf fetch 'https://a.example/members' --browser-session user --query='ferry times'",
    ]);
  });

  test('keeps an address and a query as text in a shell', () => {
    const [query, url] = ["--ferry's $(echo times) `echo x` $HOME", "https://a.example/it's$(echo);a?b=$c&d=`e`"];
    const [command] = actionsFor(query, candidate(url, {}))[0]!.commands;

    const words = execFileSync('sh', ['-c', `surf() { printf '%s\\n' "$@"; }; ${command}`], { encoding: 'utf8' });

    expect(words.trimEnd().split('\n')).toEqual(['fetch', url, '--browser', 'required', `--query=${query}`]);
  });
});
