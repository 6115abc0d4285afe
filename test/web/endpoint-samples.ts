import { html, SHELL, typed } from './fetch-site.ts';

/* Made-up answers, in the shapes that the sites' APIs are known to have. None was recorded from a live site. */

const DAY = '2024-05-06T07:08:09Z';
const SECONDS = Date.parse(DAY) / 1000;
const BLUESKY = 'public.api.bsky.app/xrpc/app.bsky.';
const listing = (...children: object[]) => ({ data: { children } });
const skeet = (text: string) => ({ post: { author: { handle: 'ann.example' }, record: { text, createdAt: DAY } } });
const toot = (text: string) => ({ account: { acct: 'ann' }, created_at: DAY, content: `<p>${text}</p>` });
const mastodon = html(SHELL.replace('root', 'mastodon'));
const refused = html('', 500);

/** `answers` are in the order in which they must be asked for. */
export const samples: { page: string; answers: Record<string, unknown>; shows: RegExp }[] = [
  {
    page: 'github.com/o/r/blob/main/src/a.ts',
    answers: { 'raw.githubusercontent.com/o/r/main/src/a.ts': 'const a = <T>(b: T) => b;' },
    shows: /const a = <T>\(b: T\) => b;/,
  },
  {
    page: 'github.com/o/r/pull/7',
    answers: {
      'api.github.com/repos/o/r/issues/7': { title: 'Fix Vec<T>', state: 'open', body: 'Why.', comments: 3 },
      'api.github.com/repos/o/r/issues/7/comments?per_page=100': [
        { user: { login: 'bo' }, created_at: DAY, body: 'Yes.' },
      ],
      'api.github.com/repos/o/r/pulls/7/comments?per_page=100': [{ user: null, path: 'a.ts', body: 'No.' }],
    },
    shows: /^# Fix Vec\\<T>.*Why\..*\*\*bo\*\*, 2024-05-06\n\nYes\..*2 more.*On a\.ts:\n\nNo\./s,
  },
  {
    page: 'www.github.com/o/r.git',
    answers: {
      'api.github.com/repos/o/r': { full_name: 'o/r', description: null, license: null, stargazers_count: 0 },
      'api.github.com/repos/o/r/readme': { content: Buffer.from('## Use é').toString('base64') },
    },
    shows: /^# o\/r\n\n- Stars: 0\n\n## Use é$/,
  },
  {
    page: 'old.reddit.com/r/sea/comments/abc/tides/',
    answers: {
      'www.reddit.com/r/sea/comments/abc/tides.json?raw_json=1': [
        listing({ data: { title: 'Tides', is_self: true, selftext: 'Why?' } }),
        listing(
          {
            data: {
              author: 'bo',
              body: 'Moon.',
              replies: listing({ data: { author: 'cy', body: 'Sun.', replies: '' } }),
            },
          },
          { kind: 'more', data: { count: 4 } },
        ),
      ],
    },
    shows: /Why\?.*Moon\.\n\n> \*\*cy\*\*\n> \n> Sun\..*4 more/s,
  },
  {
    page: 'reddit.com/r/sea/top?t=week',
    answers: {
      'www.reddit.com/r/sea/top.json?t=week&raw_json=1': listing({
        data: { title: 'Tides', permalink: '/r/sea/comments/abc', score: 2, num_comments: 1 },
      }),
    },
    shows: /- \[Tides]\(https:\/\/www\.reddit\.com\/r\/sea\/comments\/abc\)/,
  },
  {
    page: 'lobste.rs/s/abc/tides',
    answers: {
      'lobste.rs/s/abc.json': {
        title: 'Tides',
        comments: [
          { short_id: 'a', parent_comment: null, commenting_user: 'bo', comment: '<p>Moon.</p>' },
          { short_id: 'b', parent_comment: 'a', commenting_user: 'cy', comment: '<p>Sun.</p>' },
        ],
      },
    },
    shows: /Moon\..*> Sun\./s,
  },
  {
    page: 'news.ycombinator.com/item?id=8',
    answers: {
      'hn.algolia.com/api/v1/items/8': {
        title: 'Tides',
        text: null,
        children: [{ author: 'bo', created_at: DAY, text: '<p>It&#x27;s the moon.</p>', children: [] }],
      },
    },
    shows: /^# Tides.*It's the moon\./s,
  },
  {
    page: 'earthscience.stackexchange.com/questions/5/tides',
    answers: {
      'api.stackexchange.com/2.3/questions/5?site=earthscience.stackexchange.com&filter=withbody': {
        items: [{ title: 'What&#39;s a tide?', creation_date: SECONDS, body: '<p>Why?</p>' }],
      },
      'api.stackexchange.com/2.3/questions/5/answers?site=earthscience.stackexchange.com&filter=withbody&sort=votes&pagesize=100':
        { items: [{ is_accepted: true, score: 3, creation_date: SECONDS, body: '<pre><code>moon()</code></pre>' }] },
    },
    shows: /^# What's a tide\?.*## Accepted answer \(score 3\).*```\nmoon\(\)/s,
  },
  {
    page: 'v2ex.com/t/9',
    answers: {
      'www.v2ex.com/api/topics/show.json?id=9': [{ title: '潮汐', content_rendered: '<p>为什么</p>' }],
      'www.v2ex.com/api/replies/show.json?topic_id=9': [{ member: { username: 'bo' }, content_rendered: '月亮' }],
    },
    shows: /^# 潮汐.*为什么.*月亮/s,
  },
  {
    page: 'dev.to/ann/tides-1a',
    answers: { 'dev.to/api/articles/ann/tides-1a': { title: 'Tides', body_html: '<p>The <b>moon</b>.</p>' } },
    shows: /^# Tides\n\nThe \*\*moon\*\*\.$/,
  },
  {
    page: 'bsky.app/profile/ann.example/post/3k',
    answers: {
      [`${BLUESKY}feed.getPostThread?uri=at://ann.example/app.bsky.feed.post/3k`]: {
        thread: { ...skeet('#tides *rise*'), replies: [skeet('Moon.'), { notFound: true }] },
      },
    },
    shows: /\\#tides \\\*rise\\\*.*> Moon\./s,
  },
  {
    page: 'bsky.app/profile/ann.example',
    answers: {
      [`${BLUESKY}actor.getProfile?actor=ann.example`]: { handle: 'ann.example', description: 'Sailor' },
      [`${BLUESKY}feed.getAuthorFeed?actor=ann.example`]: { feed: [skeet('Ahoy')] },
    },
    shows: /Sailor.*Ahoy/s,
  },
  {
    page: 'x.com/ann/status/20?s=1',
    answers: {
      'publish.twitter.com/oembed?url=https://twitter.com/ann/status/20': {
        type: 'rich',
        author_name: 'Ann',
        html: '<blockquote class="twitter-tweet"><p>Ahoy</p></blockquote><script src="w.js"></script>',
      },
    },
    shows: /^# Post by Ann.*> Ahoy$/s,
  },
  {
    page: 'youtu.be/abc',
    answers: {
      'www.youtube.com/oembed?url=https%3A%2F%2Fyoutu.be%2Fabc&format=json': {
        type: 'video',
        title: 'Tides',
        author_name: 'Ann',
      },
    },
    shows: /^# Tides\n\n- Author: Ann$/,
  },
  {
    page: 'www.npmjs.com/package/@sea/tides/v/1.0.0',
    answers: {
      'registry.example/@sea/tides/1.0.0': {
        name: '@sea/tides',
        version: '1.0.0',
        repository: { url: 'git://site.example/t' },
      },
      '/@sea/tides': { readme: 'Call `rise`.' },
    },
    shows: /^# @sea\/tides 1\.0\.0.*Call `rise`\./s,
  },
  {
    page: 'pypi.example/project/tides/',
    answers: { '/pypi/tides/json': { info: { name: 'tides', version: '2', project_urls: null, description: 'Use.' } } },
    shows: /^# tides 2\n\nUse\.$/,
  },
  {
    page: 'arxiv.org/abs/2401.00001v2',
    answers: {
      'export.arxiv.org/api/query?id_list=2401.00001v2': typed(
        'application/atom+xml',
        `<feed xmlns="http://www.w3.org/2005/Atom"><title>Query</title><id>q</id><entry><id>http://arxiv.org/abs/2401.00001v2</id>
        <title>On\n  tides</title><summary>They\n rise.</summary><author><name>Ann</name></author><published>${DAY}</published></entry></feed>`,
      ),
    },
    shows: /^# On tides\n\n- Authors: Ann\n- Published: 2024-05-06\n\nThey rise\.$/,
  },
  {
    page: 'web.archive.org/web/*/site.example',
    answers: {
      'web.archive.org/cdx/search/cdx?url=site.example&output=json&filter=statuscode:200&limit=-20': [
        ['urlkey', 'timestamp', 'original'],
        ['example,site)/', '20200102030405', 'http://site.example/'],
      ],
    },
    shows: /web\/20200102030405\/http:\/\/site\.example/,
  },
  {
    page: 'social.example/@ann/11',
    answers: {
      'social.example/@ann/11': mastodon,
      'social.example/api/v1/statuses/11': toot('Ahoy'),
      'social.example/api/v1/statuses/11/context': { ancestors: [], descendants: [toot('Hello')] },
    },
    shows: /Ahoy\n\n## Replies.*Hello/s,
  },
  {
    page: 'social.example/@ann',
    answers: {
      'social.example/@ann': mastodon,
      'social.example/api/v1/accounts/lookup?acct=ann': {
        id: '3',
        acct: 'ann',
        display_name: '',
        note: '<p>Sailor</p>',
      },
      'social.example/api/v1/accounts/3/statuses': [{ reblog: toot('Ahoy') }],
    },
    shows: /^# ann.*Sailor.*Ahoy/s,
  },
  {
    page: 'en.m.wikipedia.org/wiki/AC/DC',
    answers: {
      'en.m.wikipedia.org/wiki/AC/DC': refused,
      'en.wikipedia.org/api/rest_v1/page/summary/AC%2FDC': { title: 'AC/DC', extract: 'A band.' },
    },
    shows: /^# AC\/DC\n\nA band\.$/,
  },
  {
    page: 'doi.org/10.1000/182',
    answers: {
      'doi.org/10.1000/182': html('', 402),
      'api.crossref.org/works/10.1000/182': {
        message: { title: ['On tides'], author: [{ family: 'Ann' }], abstract: '<jats:p>They rise.</jats:p>' },
      },
    },
    shows: /^# On tides\n\n- Authors: Ann\n\nThey rise\.$/,
  },
  {
    page: 'openlibrary.org/works/OL1W/Tides',
    answers: {
      'openlibrary.org/works/OL1W/Tides': refused,
      'openlibrary.org/works/OL1W.json': { title: 'Tides', description: { value: 'A book.' } },
    },
    shows: /^# Tides\n\nA book\.$/,
  },
];
