import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { extractPage } from '../../src/web/extract/page.ts';
import { f1Of, hasArticles, readArticles } from './articles.ts';

const prose = (name: string) =>
  `${name} went down to the harbour, as on every morning, and counted the boats that had come in overnight.`;
const paragraphs = (...names: string[]) => names.map((name) => `<p>${prose(name)} ${prose('She')}</p>`).join('');
const links = (name: string) => [1, 2, 3, 4].map((n) => `<li><a href="/${n}">${name} number ${n}</a>`).join('');
const ARTICLE = '<meta property="og:type" content="article">';

function read(body: string, head = '') {
  const html = `<title>Boats | Site</title>${head}<header><a href="/">FRAME</a></header><div class="top-menu"><ul>${links('FRAME')}</ul></div>
    <div class="cookie-banner">FRAME uses cookies.</div>${body}<footer><p>${prose('FRAME')}</p></footer>`;
  const page = extractPage(html, { url: 'https://site.example/boats', format: 'markdown' });
  expect(page.content).not.toContain('FRAME');
  return page;
}

const missing = (content: string, parts: string[]) => parts.filter((part) => !content.includes(part));

test('a story is its text, without bylines, teasers and comments', () => {
  const { content, text } = read(
    `<article><h1>Boats</h1><p class="byline">By NOISE</p><p>2 May, NOISE</p>${paragraphs('Ann', 'Bea')}
      <figure><img src="a.jpg"><figcaption>The quay</figcaption></figure><p>Read more: <a href="/x">NOISE about other boats</a></p>
      <h2>Later</h2><div class="table-scroll"><table><tr><th>Day<th>Boats<tr><td>Monday<td>4</table></div>${paragraphs('Cy', 'Di')}
      <p><a href="/count.pdf">The count</a></p><p>Open 9 to 5</p><h3>More NOISE</h3><ul>${links('NOISE')}</ul></article><div id="comments">${paragraphs('NOISE', 'NOISE', 'NOISE')}</div>`,
    ARTICLE,
  );
  expect(content).not.toContain('NOISE');
  expect(
    missing(content, [
      'Ann',
      'Di went',
      '## Later',
      '[The count]',
      'Open 9 to 5',
      '| Monday | 4 |',
      '![The quay](https://site.example/a.jpg)',
    ]),
  ).toEqual([]);
  expect(text).not.toContain('The quay');
});

test('a story keeps the words, notes and sections that are named like clutter', () => {
  const { text } = read(
    `<article><h1>Boats</h1>${paragraphs('Ann', 'Bea')}
      <p>The vote is on <span class="date">May 5</span>, said <a class="author" href="/a">Cy</a>, whose <span class="share">40%</span> stake is sold.</p>
      <aside class="warning"><p>Mind the tide.</p></aside><aside><p>NOISE</p></aside>
      <section id="social-impact"><h2>Social impact</h2><p>Few fish now.</p></section>${paragraphs('Di', 'Ed')}</article>`,
    ARTICLE,
  );
  const parts = ['The vote is on May 5, said Cy, whose 40% stake is sold.', 'Mind the tide.', 'Few fish now.'];
  expect(missing(text, [...parts, 'NOISE'])).toEqual(['NOISE']);
});

test('a live report keeps its short entries beside a long one', () => {
  const entries = [['Ann'], ['Bea', 'Cy', 'Di', 'Ed', 'Flo', 'Gus'], ['Hal'], ['Ida']];
  const body = entries.map((names, hour) => `<article><h2>At ${hour}</h2>${paragraphs(...names)}</article>`).join('');
  expect(missing(read(`<main><h1>Boats</h1>${body}</main>`, ARTICLE).text, entries.flat())).toEqual([]);
});

test('closed tabs and the answers of an accordion are content', () => {
  const { text } = read(`<main><div role="tabpanel">By sea</div><div role="tabpanel" hidden>By air</div>
    <h3><button aria-controls="why">Why?</button></h3> <div id="why" style="display: none">For fish</div>
    <h3>Else</h3><div id="other" hidden>NOISE</div></main>`);
  expect(missing(text, ['By sea', 'By air', 'For fish', 'NOISE'])).toEqual(['NOISE']);
});

test('a story is found inside a wrapper that is named like clutter', () => {
  const { text } = read(
    `<div class="page-with-sidebar"><div>${paragraphs('Ann', 'Bea', 'Cy')}</div><div><p>NOISE</p></div></div>`,
    ARTICLE,
  );
  expect(text.split('\n\n').map((part) => part.split(' ')[0])).toEqual(['Ann', 'Bea', 'Cy']);
});

test.each([
  ['', ''],
  [' that calls itself an article', ARTICLE],
])('a manual%s keeps its short lines and links', (_, head) => {
  const { content } = read(
    `<main><h1>Boats</h1>${paragraphs('Ann', 'Bea')}<aside><p>Mind the tide</p></aside><h2 id="comments">Comments</h2>
      <pre class="language-js">go(); <span class="comment">// now</span></pre>
      <section id="related"><h2>See also</h2><ul>${links('Topic')}</ul></section></main>`,
    head,
  );
  expect(
    missing(content, [
      '# Boats',
      'Mind the tide',
      '## Comments',
      '```js\ngo(); // now\n```',
      '[Topic number 4](https://site.example/4)',
    ]),
  ).toEqual([]);
});

test("a README is taken from among its repository's page", () => {
  const { content } =
    read(`<main><ul>${links('NOISE')}</ul><article><h1>boats</h1>${paragraphs('Ann', 'Bea', 'Cy', 'Di', 'Ed')}
    <pre>npm i boats</pre><h2>Licence</h2><p>MIT</p></article></main>`);
  expect(content).toMatch(/^# boats\n[^]*npm i boats[^]*MIT$/);
});

test.each([
  ['', ''],
  [' that calls itself an article', ARTICLE],
])('a thread%s keeps every post and its author', (_, head) => {
  const post = (author: string, body: string) =>
    `<div class="post"><header><a class="author" href="/u">${author}</a></header><div class="content">${body}</div></div>`;
  const posts = [
    post('ann', paragraphs('A', 'B', 'C', 'D', 'E', 'F')),
    post('bea', 'Have you tried counting at noon?'),
    post('cy', 'Thanks'),
  ];
  expect(
    missing(read(`<h1>Boats</h1><div>${posts.join('')}</div>`, head).content, [
      '[ann]',
      'F went',
      '[bea]',
      'at noon?',
      '[cy]',
      'Thanks',
    ]),
  ).toEqual([]);
});

test('a question keeps its answers and their comments', () => {
  const { content } =
    read(`<div itemscope itemtype="https://schema.org/QAPage"><h1>Boats?</h1><div class="question">${paragraphs('A', 'B', 'C', 'D', 'E', 'F')}</div>
    <div id="answers"><div class="answer"><div>42</div><p>Use a list.</p><ul class="comments"><li>It works.</ul></div></div></div>`);
  expect(missing(content, ['# Boats?', 'F went', '42', 'Use a list.', '- It works.'])).toEqual([]);
});

test('comments under a bare link are the content', () => {
  const comments = ['Ann', 'Bea', 'Cy'].map((name) => `<div class="comment">${paragraphs(name)}</div>`);
  expect(
    missing(read(`<h1><a href="https://other.example/">Boats</a></h1>${comments.join('')}`).content, [
      'other.example',
      'Ann',
      'Cy',
    ]),
  ).toEqual([]);
});

test.each(['card', 'ad'])('a listing keeps every %s', (name) => {
  const cards = Array.from(
    { length: 30 },
    (_, n) => `<div class="${name}"><h3><a href="/${n}">Boat ${n}</a></h3><footer>£${n}00 or near offer</footer></div>`,
  );
  const { content, headings } = read(`<h1>Boats</h1>${paragraphs('Ann')}<div>${cards.join('')}</div>`);
  expect(headings).toHaveLength(31);
  expect(missing(content, ['[Boat 29](https://site.example/29)', '£2900'])).toEqual([]);
});

test('a product keeps its price and its details', () => {
  const { content } = read(
    `<main><h1>Dinghy</h1><form><span class="price">£900</span><button>Sold out</button></form><div>${paragraphs('A', 'B', 'C')}</div>
      <dl class="meta"><dt>Length<dd>3 m</dl></main>`,
    '<script type="application/ld+json">{"@graph":[{"@type":"Product"}]}</script>',
  );
  expect(missing(content, ['# Dinghy', '£900 Sold out', 'C went', 'Length\n\n3 m'])).toEqual([]);
});

test('a page with no article is its body', () =>
  expect(read(`<p>Hello</p><p>${prose('Ann')}</p>`).content).toBe(`Hello\n\n${prose('Ann')}`));

test.skipIf(!hasArticles)('the saved articles score an F1 of 0.97, as text and as Markdown (needs ../shared)', () => {
  const pages = readArticles().map(({ html, url, truth }) => ({
    truth,
    ...extractPage(html, { url, format: 'markdown' }),
  }));
  const rendered = (markdown: string) =>
    new MarkdownIt({ html: true })
      .render(markdown)
      .replaceAll(/<\/?(?:a|em|strong)\b[^>]*>/g, '')
      .replaceAll(/<[^>]*>|&\w+;/g, ' ');
  expect(f1Of(pages)).toBeGreaterThan(0.97);
  expect(f1Of(pages.map(({ truth, content }) => ({ truth, text: rendered(content) })))).toBeGreaterThan(0.97);
});
