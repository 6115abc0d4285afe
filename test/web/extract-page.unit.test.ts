import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { parseFragment, type DefaultTreeAdapterTypes } from 'parse5';
import { describe, expect, test } from 'vitest';
import type { ExtractOptions } from '../../src/web/extract/content.ts';
import { htmlToMarkdown } from '../../src/web/extract/fragment.ts';
import { extractPage } from '../../src/web/extract/page.ts';
import { shapes } from './shapes.ts';

const url = 'https://site.example/docs/page';
const read = (html: string, options: Partial<ExtractOptions> = {}) =>
  extractPage(html, { url, format: 'markdown', ...options });

describe('Markdown', () => {
  test.each([
    [
      'a language on the code',
      '<pre><code class="hljs language-py">if a:\n    b()\n</code></pre>',
      '```py\nif a:\n    b()\n```',
    ],
    [
      'a language on a wrapper',
      '<div class="highlight-sh"><div class="highlight"><pre>ls  -l</pre></div></div>',
      '```sh\nls  -l\n```',
    ],
    [
      'lines as elements',
      '<pre data-language="js"><div>a</div><div>  b<br></div><button>Copy</button></pre>',
      '```js\na\n  b\n```',
    ],
    ['line numbers', '<table><tr><td class="linenos"><pre>1\n2</pre><td><pre>a\nb</pre></table>', '```\na\nb\n```'],
    [
      'a listing without pre',
      '<div class="fragment"><div class="line">{</div><div class="line">  a*b;</div></div>',
      '```\n{\n  a*b;\n```',
    ],
    ['a fence in code', '<pre>```\nx\n```</pre>', '````\n```\nx\n```\n````'],
    [
      'code on a page that names its own language',
      `<div class="lang-en">${'a'.repeat(60)}<pre>b</pre></div>`,
      `${'a'.repeat(60)}\n\n\`\`\`\nb\n\`\`\``,
    ],
    ['inline code', '<p>Run <tt>a_b </tt>or --all</p>', 'Run `a_b` or --all'],
    [
      'nested lists',
      '<ol start="9"><li>a<ul><li>b</ul><li><p>c<pre>d</pre></ol>',
      '9. a\n   - b\n10. c\n\n    ```\n    d\n    ```',
    ],
    ['tasks', '<ul><li><input type="checkbox" checked> a<li><input type="checkbox"> b</ul>', '- [x] a\n- [ ] b'],
    [
      'a table',
      '<table><tr><th>A<th>B<tr><td><code>a||b</code><td><tr><td>c<br>d<td>e</table>',
      '| A | B |\n| --- | --- |\n| `a\\|\\|b` |  |\n| c<br>d | e |',
    ],
    ['a table for layout', '<table><tr><td><h2>A</h2><td>b<tr><td>c</table>', '## A\n\nb\n\nc'],
    [
      'KaTeX',
      '<p>So <span class="katex"><math><mi>x</mi><annotation encoding="application/x-tex">x_1</annotation></math><span>x1</span></span>.',
      'So \\(x_1\\).',
    ],
    ['MathJax', '<p>So<script type="math/tex; mode=display">a^2</script>', 'So\n\n\\[\na^2\n\\]'],
    ['TeX that no script drew', '<p>So \\(a_1 * b\\).', 'So \\(a_1 * b\\).'],
    ['a heading with its anchor', '<h2 id="a"><a href="#a">1. Use</a><a href="#a">¶</a></h2>', '## 1. Use'],
    ['a card', '<a href="/x"><h3>Name</h3><p>Price</p></a>', '### [Name](https://site.example/x)\n\nPrice'],
    [
      'images',
      '<img src="data:image/gif;base64,AA" data-src="a.png" alt="A"><img src="data:,b"><img src="c" width="1">',
      '![A](https://site.example/docs/a.png)',
    ],
    ['a script for a link', '<a href=" java\nscript:go()">Go</a>', 'Go'],
    [
      'words about markup',
      '<p>Use &lt;img src=x&gt; or &amp;amp; if a &lt; b',
      'Use \\<img src=x> or \\&amp; if a < b',
    ],
    ['line breaks', '<br>a<br>b<br> <br><br>c<br>', 'a  \nb\n\nc'],
    ['spaces in emphasis', '<p>a<b> </b>b<i> c </i>d', 'a b *c* d'],
  ])('of %s', (_, html, markdown) => expect(htmlToMarkdown(html, url)).toBe(markdown));

  test('of many siblings is that of few', () => {
    const numbers = Array.from({ length: 1100 }, (_, at) => at + 1);
    const convert = (part: (n: number) => string, tag: string) =>
      htmlToMarkdown(`<${tag}>${numbers.map(part).join('')}`, url);
    expect(convert((n) => `<li>n${n}`, 'ol')).toBe(numbers.map((n) => `${n}. n${n}`).join('\n'));
    expect(convert((n) => `<p>n${n}`, 'div')).toBe(numbers.map((n) => `n${n}`).join('\n\n'));
    expect(convert((n) => `<b>n${n}</b> `, 'p')).toBe(numbers.map((n) => `**n${n}**`).join(' '));
    expect(convert((n) => `n${n}<br>`, 'p')).toBe(numbers.map((n) => `n${n}`).join('  \n'));
    expect(
      convert((n) => `<tr><td>${n}<td>x`, 'table')
        .split('\n')
        .slice(2),
    ).toEqual(numbers.map((n) => `| ${n} | x |`));
  });
});

test('hidden text is left out', () => {
  const { text } = read(`<style>.gone, #lost { display: none } .wide { display: none }
    @media (min-width: 9px) { .wide { display: block } .shown { display: none } }</style>
    <p class="shown">One</p><p hidden>no</p><p style="color: red; display : none">no</p><p class="a gone">no</p>
    <p id="lost">no</p><template>no</template><dialog>no</dialog><noscript>no</noscript><p style="font-size:0">no</p>
    <p class="wide">two</p><p class="hidden md:block">three</p><i aria-hidden="true">no</i><!-- no -->
    <p><span class="sr-only">no</span><span aria-hidden="true">four</span></p><details><summary>five</summary>six</details>`);
  expect(text.split('\n\n')).toEqual(['One', 'two', 'three', 'four', 'five', 'six']);
});

test('metadata and links are absolute, by the base element', () => {
  const page = read(`<title> A\n page </title><base href="/v2/"><meta name="Description" content="About">
    <meta property="og:image" content="i.png"><link rel="canonical" href="page"><link rel="alternate" type="text/markdown" href="page.md">
    <link rel="alternate" type="application/atom+xml" href="feed"><link rel="alternate" type="application/json+oembed" href="/o">
    <script type="application/ld+json">[{"@type":"Thing"}]</script><script type="application/ld+json">{broken</script>
    <nav><a href="a"></a><a href="a">First</a></nav><p><a href="b">Second</a> <a href="mailto:a@site.example">Mail</a>`);
  expect(page).toMatchObject({
    title: 'A page',
    content: '[Second](https://site.example/v2/b) [Mail](mailto:a@site.example)',
  });
  expect(page.links).toEqual([
    { url: 'https://site.example/v2/a', text: 'First' },
    { url: 'https://site.example/v2/b', text: 'Second' },
  ]);
  expect(page.metadata).toEqual({
    canonicalUrl: 'https://site.example/v2/page',
    description: 'About',
    feedUrls: ['https://site.example/v2/feed'],
    oEmbedUrls: ['https://site.example/o'],
    openGraph: { image: 'i.png' },
    jsonLd: [{ '@type': 'Thing' }],
    markdownUrl: 'https://site.example/v2/page.md',
  });
});

test('tables and headings are records, with spans filled in', () => {
  const { tables, headings } = read(`<h1>Sales</h1><h3>By <i>town</i></h3><table><caption>Units</caption>
    <tr><th rowspan="2">Town<th colspan="2">Sold<th rowspan="2">Town<tr><th>May<th>June
    <tr><th rowspan="0">Ely<td>1<td>2<td>a<tr><td colspan="2">none</table>`);
  expect(headings).toEqual([
    { level: 1, text: 'Sales' },
    { level: 3, text: 'By town' },
  ]);
  expect(tables).toEqual([
    {
      caption: 'Units',
      columns: ['Town', 'Sold / May', 'Sold / June', 'Town (4)'],
      rows: [
        { Town: 'Ely', 'Sold / May': '1', 'Sold / June': '2', 'Town (4)': 'a' },
        { Town: 'Ely', 'Sold / May': 'none', 'Sold / June': 'none', 'Town (4)': '' },
      ],
    },
  ]);
});

describe('a selector', () => {
  const html = '<nav><b>a</b></nav><div><div>b</div></div><pre><code>c\n d</code></pre><p></p>';
  test.each([
    ['nav b, div', '**a**\n\nb'],
    ['pre > code', '```\nc\n d\n```'],
    ['nav:has(b)', '**a**'],
  ])('%s takes each match once', (selector, content) => expect(read(html, { selector }).content).toBe(content));

  test.each([
    ['p[', 'bad_selector'],
    ['div >', 'bad_selector'],
    [' ', 'bad_selector'],
    [':nope', 'bad_selector'],
    ['h1', 'selector_unmatched'],
  ])('"%s" is refused as %s', (selector, code) =>
    expect(() => read(html, { selector })).toThrow(expect.objectContaining({ code })),
  );

  test('that matches no text says so', () =>
    expect(read(html, { selector: 'p' }).warnings).toEqual(['What "p" matches has no visible text.']));
});

describe('an extreme page', () => {
  test.each(Object.keys(shapes))('of %s is read to its end', (name) => {
    const { content } = read(shapes[name]!(1500));
    expect(content.match(/Sentence/g)).toHaveLength(1500);
    expect(content).toMatch(/The end\.$/);
  });

  test.each(['div', 'b', 'ul><li', 'table><tr><td', 'svg><foreignObject></svg><blockquote'])(
    'of 10,000 nested <%s> keeps its text',
    (tag) => expect(read(`${`<${tag}>`.repeat(10_000)}Deep`).content).toContain('Deep'),
  );

  test('with enormous spans keeps its cells', () =>
    expect(read(`<table>${'<tr><td colspan="99999999" rowspan="99999">a<td>b'.repeat(2)}`).text).toBe(
      'a\n\nb\n\na\n\nb',
    ));
});

describe('any markup', () => {
  const tags =
    'a b blockquote br code div dl dd h2 img li math mi ol p pre script style sup svg table td th tr ul'.split(' ');
  const attributes = [
    '',
    ' href="/a"',
    ' href="javascript:go()"',
    ' onclick="go()"',
    ' src="data:,a"',
    ' colspan="2"',
    ' data-TeX="y"',
  ];
  const piece = fc.oneof(
    fc.tuple(fc.constantFrom(...tags), fc.constantFrom(...attributes)).map(([tag, rest]) => `<${tag}${rest}>`),
    fc.constantFrom(...tags).map((tag) => `</${tag}>`),
    fc.nat(99).map((n) => ` w${n} `),
    fc.constant(' &lt;script&gt; '),
  );
  const pages = fc.array(piece, { maxLength: 40, size: 'max' }).map((pieces) => pieces.join(''));
  const runs = { seed: 1, numRuns: 300 };

  function unsafeParts(node: DefaultTreeAdapterTypes.Node): string[] {
    const own = 'attrs' in node ? [node.tagName, ...node.attrs.map(({ name, value }) => `${name}=${value}`)] : [];
    const inner = 'childNodes' in node ? node.childNodes.flatMap(unsafeParts) : [];
    return [...own.filter((part) => /^(?:script|style|svg|on)|=(?:javascript|data):/.test(part)), ...inner];
  }

  test('gives HTML without scripts, handlers or blobs', () =>
    fc.assert(
      fc.property(pages, (page) => {
        expect(unsafeParts(parseFragment(read(page, { format: 'html' }).content))).toEqual([]);
      }),
      runs,
    ));

  test('gives the same words in every format', () => {
    const words = (text: string) => new Set(text.match(/w\d+/g));
    const same = (page: string) => {
      const { content, text } = read(page);
      expect(words(new MarkdownIt().render(content))).toEqual(words(text));
      expect(words(read(page, { format: 'html' }).content)).toEqual(words(text));
    };
    fc.assert(fc.property(pages, same), runs);
  });
});
