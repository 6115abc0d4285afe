import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import type { Format } from '../../src/web/extract/content.ts';
import { extractPage } from '../../src/web/extract/page.ts';

const prose = (name: string) =>
  `${name} went down to the harbour, as on every morning, and counted the boats that had come in overnight. `.repeat(2);
const paragraphs = (name: string, count: number) => `<p>${prose(name)}</p>`.repeat(count);
const ARTICLE = '<title>Boats at dawn | Site</title><meta property="og:type" content="article">';
const declared = (value: object) => `<script type="application/ld+json">${JSON.stringify(value)}</script>`;
const read = (html: string, format: Format = 'markdown') =>
  extractPage(html, { url: 'https://site.example/boats', format }).content;

/** Three texts, of which Readability would keep the first. */
const three = (wrap: (text: string, at: number) => string) =>
  [paragraphs('Ann', 12), paragraphs('Bea', 1), paragraphs('Cy', 2)].map(wrap).join('');

test.each([
  [
    'posts in tables',
    three(
      (text, at) =>
        `<div><table id="p${at}"><tr><td><a href="/u">u</a><td><div id="m${at}">${text}</div></table></div>`,
    ),
  ],
  [
    'posts in striped rows',
    three(
      (text, at) =>
        `<div class="row${at % 2}"><h4><a href="/u">u</a></h4><div><div class="t">${text}</div></div></div>`,
    ),
  ],
  [
    'answers',
    three(
      (text, at) => `<section><div class="${at ? 'answer' : 'question'}"><div><div>${text}</div></div></div></section>`,
    ),
  ],
  [
    'parts between advertisements',
    `<article>${three((text) => `<div class="grid"><div><div><div class="t">${text}</div></div><hr></div></div><div class="ad">Buy</div>`)}</article>`,
  ],
  [
    'parts under a fold',
    `<article>${paragraphs('Ann', 12)}<div class="read-more">${paragraphs('Bea', 1)}${paragraphs('Cy', 1)}</div></article>`,
  ],
])('later %s are kept', (_, body) => expect(read(ARTICLE + body)).toMatch(/Ann went[^]*Bea went[^]*Cy went/));

test('a text that is wrapped alike is left out if it has a title of its own', () => {
  const page = (title: string) =>
    ARTICLE + three((text) => `<div class="s">${title}<div><div><div class="t">${text}</div></div><hr></div></div>`);
  expect(read(page(''))).toContain('Bea');
  expect(read(page('<h2><a href="/t">Another story that is about trains</a></h2>'))).not.toContain('Bea');
});

test('a recipe keeps its ingredients', () => {
  const recipeIngredient = ['2 eggs', '1 cup of flour'];
  const content = read(`${ARTICLE}${declared({ '@type': 'Recipe', recipeIngredient })}<main>
    <div><div><ul><li>${recipeIngredient.join('<li>')}</ul></div></div><div><div>${paragraphs('Ann', 4)}</div></div>
    <div class="comments">${paragraphs('Bea', 1)}</div></main>`);
  expect(content).toMatch(/- 2 eggs\n- 1 cup of flour\n\nAnn went/);
  expect(content).not.toContain('Bea');
});

test('a story with some questions in it is still a story', () => {
  const graph = declared({ '@graph': [{ '@type': 'Article' }, { '@type': 'Question' }] });
  const body = `<article>${paragraphs('Ann', 6)}</article><div class="comments">${paragraphs('Bea', 1)}</div>`;
  expect(read(graph + body)).not.toContain('Bea');
});

test('Markdown and HTML begin with the headline, once, and plain text is the story alone', () => {
  const page = `${ARTICLE}<h1>Site</h1><h2>Boats at dawn</h2><article>${paragraphs('Ann', 4)}</article>`;
  expect(read(page)).toMatch(/^# Boats at dawn\n\nAnn went/);
  expect(read(page, 'html')).toMatch(/^<h1>Boats at dawn<\/h1>\n<p>Ann went/);
  expect(read(page, 'text')).toMatch(/^Ann went/);
  expect(read(`${ARTICLE}<h2>Boats at dawn</h2><p>None.`)).toBe('## Boats at dawn\n\nNone.');
});

test.each([
  '<p style="opacity: 0; color: red">no',
  '<p style="font-size: 1px">no',
  '<p style="height: 0; overflow: hidden">no',
  '<p style="clip: rect(0, 0, 0, 0)">no',
  '<p style="left: -999em">no',
  '<p style="color: transparent">no',
  '<p style="color: #FFF; background: #fff">no',
  '<p style="font-size: 0">no, and more words than a label has, <b>no</b>',
  '<style media="screen">/* gone */ p.a { display: none }</style><p class="a">no',
  '\u{E006E}\u{E006F}\u001B\u009B',
])('%j is unseen, and left out', (hidden) => expect(read(`<p>Seen</p>${hidden}`)).toBe('Seen'));

test.each([
  ['<div style="opacity: 0"><p>fades in</p></div>', 'fades in'],
  ['<p style="opacity: 0.8; font-size: 0.9em; line-height: 0; overflow: hidden">small', 'small'],
  ['<p style="color: transparent; background-image: linear-gradient(red, blue)">painted', 'painted'],
  [
    '🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}',
    '🏴\u{E0067}\u{E0062}\u{E0073}\u{E0063}\u{E0074}\u{E007F}',
  ],
])('%j is seen, and kept', (html, text) => expect(read(html)).toBe(text));

test.each([
  ['<p>&lt;img src=x onerror=go() <b>b</b>&gt;', '&lt;img src=x onerror=go() <strong>b</strong>&gt;'],
  ['<span data-tex="<img src=x>">x</span>', '(&lt; img src=x&gt;)'],
  ['<img src="/a" alt="a\n\n# b">', '<img src="https://site.example/a" alt="a # b">'],
  ['Look!<a href="/a">here</a>', 'Look! <a href="https://site.example/a">here</a>'],
  ['<b>Note:</b>go <b>on<br></b>', 'Note:go on'],
  ['<b>a</b><b>b</b>', '<strong>ab</strong>'],
])('the Markdown of %j means what the page does', (html, rendered) =>
  expect(new MarkdownIt({ html: true }).renderInline(read(html))).toBe(rendered),
);
