import { describe, expect, test } from 'vitest';
import type { ExtractOptions } from '../../src/web/extract/content.ts';
import { extract } from '../../src/web/extract/index.ts';
import { bestPassages } from '../../src/web/extract/passages.ts';
import { pdf } from '../support/pdf.ts';

const read = (body: string | Buffer, contentType: string | null, options: Partial<ExtractOptions> = {}) =>
  extract(Buffer.from(body), { url: 'https://site.example/a/b', format: 'markdown', contentType, ...options });
const bytes = (text: string) => Buffer.from(text, 'latin1');

test.each([
  ['the header', bytes('<p>\x93caf\xe9\x94'), 'text/html; charset="ISO-8859-1"', '“café”'],
  ['a meta element', bytes('<meta charset="shift_jis"><p>\x93\xfa\x96\x7b'), 'text/html', '日本'],
  ['a late meta element', bytes(`<!--${' '.repeat(3000)}--><meta charset="koi8-r"><p>\xc4\xc1`), 'text/html', 'да'],
  ['a byte order mark, before the header', Buffer.from('\uFEFF<p>é', 'utf16le'), 'text/html; charset=utf-8', 'é'],
  ['a byte order mark in text', Buffer.from('\uFEFFé', 'utf16le'), 'text/plain', 'é'],
  [
    'an XML declaration',
    bytes(
      '<?xml version="1.0" encoding="windows-1251"?><rss version="2.0"><channel><title>\xe4\xe0</title></channel></rss>',
    ),
    'application/rss+xml',
    'да',
  ],
  ['nothing', Buffer.from('<p>é'), 'text/html; charset=nonsense', 'é'],
  [
    'nothing, in text about markup',
    Buffer.from('<meta charset="koi8-r"> é'),
    'text/plain',
    '<meta charset="koi8-r"> é',
  ],
])('the character set is taken from %s', async (_, body, type, text) =>
  expect((await read(body, type)).text).toBe(text),
);

test('bytes that are not of the character set are reported', async () =>
  expect((await read(bytes('<p>caf\xe9'), 'text/html')).warnings).toEqual([
    expect.stringContaining('not valid UTF-8'),
  ]));

test.each([
  ['text/plain', 'a  *b*\n\t<p>c\n', 'text'],
  ['text/csv', 'a,b\n1,2\n', 'text'],
  ['text/markdown', 'Title\n=====\n\n* [a](b)\n', 'text'],
  ['application/ld+json', '{"id": 12345678901234567890}', 'json'],
  ['application/xml', '<?xml version="1.0"?><urlset><url/></urlset>', 'text'],
  ['application/rss+xml', '<rss version="2.0"><chan', 'text'],
  [null, 'words', 'text'],
])('%s is given as it is', async (type, content, kind) =>
  expect(await read(content, type)).toMatchObject({ kind, content }),
);

test('Markdown has records and the other formats', async () => {
  const source = '---\ntitle: "Guide"\n---\n# Use\n\nSee [this](c).<script>go()</script>\n';
  expect(await read(source, 'text/plain', { url: 'https://site.example/a/b.md', format: 'html' })).toMatchObject({
    title: 'Guide',
    content: '<h1>Use</h1>\n<p>See <a href="https://site.example/a/c">this</a>.</p>',
    text: 'Use\n\nSee this.',
    headings: [{ level: 1, text: 'Use' }],
  });
});

test('text as HTML is escaped', async () =>
  expect((await read('<script>', 'text/plain', { format: 'html' })).content).toBe('<pre>&lt;script&gt;</pre>'));

test.each([null, 'application/octet-stream', 'application/pdf', 'nonsense'])(
  'a page sent as %s is a page',
  async (type) => expect(await read('<!DOCTYPE html><p>Hello', type)).toMatchObject({ kind: 'page', content: 'Hello' }),
);

test.each([
  ['image/png', 'image/png'],
  ['application/octet-stream', 'image/gif'],
  ['text/plain', 'image/gif'],
  ['text/html', 'image/gif'],
])('a picture sent as %s is refused as %s', async (type, named) =>
  expect(read(bytes('GIF89a\x01\0\x01\0\0\0\0;'), type)).rejects.toMatchObject({
    code: 'unsupported_content',
    message: expect.stringContaining(named),
  }),
);

test('a selector needs a page', async () =>
  expect(read('{}', 'application/json', { selector: 'p' })).rejects.toMatchObject({ code: 'selector_unmatched' }));

test.each([
  [
    'text/xml',
    `<rss version="2.0"><channel><title>News</title><item><title>A &amp; B</title><link>/1</link><pubDate>2020</pubDate>
    <description><![CDATA[<p>It <b>is</b> here<script>go()</script>]]></description></item></channel></rss>`,
  ],
  [
    'application/atom+xml',
    `<feed xmlns="http://www.w3.org/2005/Atom"><title>News</title><entry><title>A &amp; B</title><link rel="self" href="/no"/>
    <link href="/1"/><updated>2020</updated><content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml">It <b>is</b> here</div></content></entry></feed>`,
  ],
  [
    'application/json',
    JSON.stringify({
      version: 'https://jsonfeed.org/version/1.1',
      title: 'News',
      items: [{ id: '1', title: 'A & B', url: '/1', date_published: '2020', content_html: 'It <b>is</b> here' }],
    }),
  ],
])('a feed sent as %s lists its items', async (type, feed) =>
  expect(await read(feed, type)).toMatchObject({
    kind: 'feed',
    title: 'News',
    content: '# News\n\n## [A & B](https://site.example/1)\n\n2020\n\nIt **is** here',
    links: [{ url: 'https://site.example/1', text: 'A & B' }],
  }),
);

describe('a PDF', () => {
  const page =
    'BT /F 24 Tf 50 700 Td (Tides) Tj /F 10 Tf 0 -40 Td (High water is) Tj 0 -12 Td (at noon.) Tj 0 -30 Td (Low at six.) Tj ET';

  test('gives its headings and paragraphs, and counts pages without text', async () =>
    expect(await read(pdf([page, '']), 'application/octet-stream')).toMatchObject({
      kind: 'pdf',
      title: 'Tides',
      content: '# Tides\n\nHigh water is  \nat noon.\n\nLow at six.',
      warnings: [expect.stringContaining('1 of the PDF')],
    }));

  const lock = `/ID[<00><00>]/Encrypt<</Filter/Standard/V 1/R 2/P -1/O<${'ab'.repeat(32)}>/U<${'cd'.repeat(32)}>>>`;
  test.each([
    ['a scan', pdf([''])],
    ['encrypted', pdf([page], lock)],
    ['damaged', pdf([page]).slice(0, 60)],
  ])('that is %s is named so', async (word, file) =>
    expect(read(file, 'application/pdf')).rejects.toMatchObject({
      code: 'content_unreadable',
      message: expect.stringContaining(word),
    }),
  );
});

describe('the best passages', () => {
  test('are in page order, under their headings, with code whole', () => {
    const code = '```\ntide()\n\n# no heading\n```';
    const content = `# Sea\n\nA Tide.\n\nGulls.\n\n## Use\n\n[Boats](https://site.example/tide)\n\n${code}\n\nTides, tides.`;
    expect(bestPassages(content, 'tide')).toBe(`# Sea\n\nA Tide.\n\n## Use\n\n${code}\n\nTides, tides.`);
  });

  test('are the 20 that match best', () => {
    const content = [...Array.from({ length: 50 }, (_, n) => `Boat ${n}.`), 'A red boat.'].join('\n\n');
    const passages = bestPassages(content, 'red boat').split('\n\n');
    expect([passages.length, passages.at(-1)]).toEqual([20, 'A red boat.']);
  });

  test('of a long table are its rows, under its header', () => {
    const rows = Array.from({ length: 200 }, (_, n) => `| port${n} | ${n} |`).join('\n');
    expect(bestPassages(`| A | B |\n| --- | --- |\n${rows}`, 'port7 port9')).toBe(
      '| A | B |\n| --- | --- |\n| port7 | 7 |\n| port9 | 9 |',
    );
  });

  test.each([
    ['東京', '明日の東京は晴れです。'],
    ['猫', '我的猫很可爱。'],
    ['서울', '서울은 크다.'],
    ['cafe', 'Un café.'],
    ['nothing', ''],
  ])('are found for %s', (query, passage) =>
    expect(
      bestPassages('明日の東京は晴れです。\n\n京都は雨。\n\n我的猫很可爱。\n\n서울은 크다.\n\nUn café.', query),
    ).toBe(passage),
  );
});
