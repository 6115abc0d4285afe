import { expect } from 'vitest';
import { withSentinel } from '../../machines/round/sentinel.ts';
import { defineProvider } from '../../src/providers/define.ts';
import { SENTINEL, show, test } from '../support/pages.ts';

/** It is known where its answers are, and of what is in them only its citations. */
const site = defineProvider({
  name: 'plain',
  title: 'Plain',
  newChatUrl: 'https://plain.test/',
  page: { layouts: [{ name: 'only', userText: '#ours', answer: '#answer', citation: 'cite' }] },
});

const maths = (tex: string, display = 'inline'): string =>
  `<span><span style="position:absolute;width:1px"><math display="${display}"><semantics><mi>x</mi><annotation encoding="application/x-tex">${tex}</annotation></semantics></math></span><span aria-hidden="true">x</span></span>`;

const cases = {
  'a label above code': [
    '<div><div><span>Python</span><button>Copy</button></div><div><pre><code>a\n b</code></pre></div></div>',
    '```python\na\n b\n```',
  ],
  'a label inside the listing': ['<pre><div>sh</div><code>ls</code></pre>', '```sh\nls\n```'],
  'a word before code that is no label': ['<div><div>Example</div><pre>x</pre></div>', 'Example\n\n```\nx\n```'],
  'lines that are only boxes': [
    '<pre><code><span class="line">a</span><span class="line"></span><span class="line">b</span></code></pre>',
    '```\na\n\nb\n```',
  ],
  'maths with no class': [
    `<p>So ${maths('a_1')}.</p>${maths('b \\\\\nc', 'block')}`,
    'So \\(a_1\\).\n\n\\[\nb \\\\\nc\n\\]',
  ],
  'maths with no source': ['<p>So <span><span aria-hidden="true">x+1</span></span>.</p>', 'So x+1.'],
  'a figure and a variable that are no maths': ['<figure>A <var>n</var></figure>', 'A n'],
  'code that only its font marks': ['<p>Use <span style="font-family:monospace">a*b</span>.</p>', 'Use `a*b`.'],
  'a pill with no link': ['<p>So.<span data-x="https://a.test/b">a +2</span></p>', 'So. [a](https://a.test/b)'],
  'a link with no text': ['<p>So.<a href="https://www.a.test/b"></a></p>', 'So. [a.test](https://www.a.test/b)'],
  "a link to the site's own page": ['<a href="/t/1">Earlier</a>', '[Earlier](https://plain.test/t/1)'],
  'hidden parts': [
    '<p hidden>Thinking</p><p>So<span aria-hidden="true">!</span><span style="position:absolute;width:1px">said</span></p>',
    'So',
  ],
  'a task list': [
    '<ul><li><button role="checkbox" aria-checked="true"></button>a</li><li><button role="checkbox"></button>b</li></ul>',
    '- [x] a\n- [ ] b',
  ],
  'wrappers in a list': [
    '<ol><x-node><li><div>a</div><ul><li>b</li></ul></li></x-node><div><li><p><x-node>c</x-node></p></li></div></ol>',
    '1. a\n   - b\n2. c',
  ],
  'hidden code': ['<p>So.</p><div hidden><pre><code>tool()</code></pre></div>', 'So.'],
  'code that is hidden inside its block': ['<p>So.</p><pre><div hidden>py<code>tool()</code></div></pre>', 'So.'],
  'code that is folded under its header': ['<pre><div>sh</div><code hidden>ls</code></pre>', '```sh\nls\n```'],
  'a code block with nothing in it yet': ['<pre><code></code></pre>', '[Empty code block]'],
  'a veiled part': [
    '<p>So <span style="visibility:hidden">not <b style="visibility:visible">it</b></span></p>',
    'So **it**',
  ],
  'line numbers': ['<pre><code><span style="user-select:none">1</span>a = 2</code></pre>', '```\na = 2\n```'],
  "a file's name and an output": [
    '<pre><div>app.py</div><code class="language-py">f()</code><div>It printed this.</div></pre>',
    'app.py\n\n```py\nf()\n```\n\nIt printed this.',
  ],
  'text beside code in a listing': ['<pre>$ <code>ls</code> -l</pre>', '```\n$ ls -l\n```'],
  'raised and lowered text': ['<p>10<sup>3</sup> H<sub>2</sub>O</p>', '10<sup>3</sup> H<sub>2</sub>O'],
  'TeX that is kept with its backslashes doubled': [`<p>${maths('\\\\frac{a}{b}')}</p>`, '\\(\\frac{a}{b}\\)'],
  'TeX with line breaks': [
    `<p>${maths('\\binom{a\\\\bc}{d}')} ${maths('a\\\\b')}</p>`,
    '\\(\\binom{a\\\\bc}{d}\\) \\(a\\\\b\\)',
  ],
  'TeX that was not drawn, and a path': [
    '<p>$\\frac{a_1}{2}$ \\(b_{i} * c\\) C:\\Users \\*</p>',
    '$\\frac{a_1}{2}$ \\(b_{i} * c\\) C:\\Users \\\\\\*',
  ],
  'MathML alone': [
    '<p><math><msup><mi>x</mi><mn>2</mn></msup></math></p>',
    '<math><msup><mi>x</mi><mn>2</mn></msup></math>',
  ],
  'a drawn formula alone': [
    '<p><span class="katex"><span class="vlist"><i>2</i><i>1</i></span></span></p>',
    '[Formula: 2 1]',
  ],
  'citations that are buttons': [
    '<p>A firewall <button>Cisco +2</button>. B<button>3</button>, <button>Paris</button>.</p>',
    'A firewall [Cisco +2]. B [3], Paris.',
  ],
  'a citation with no address': [
    '<p>A firewall <cite><button>Cisco</button></cite>.</p>',
    'A firewall [Source: Cisco].',
  ],
  'a citation with two': [
    '<p>So<cite><a href="https://a.test/">a</a><a href="https://b.test/">b</a></cite></p>',
    'So [a](https://a.test/) [b](https://b.test/)',
  ],
  "a heading's anchor": ['<h2>So<a href="#so"><svg width="9" height="9"></svg></a></h2>', '## So'],
  'a link around blocks': ['<a href="https://a.test/"><h3>Title</h3><p>More</p></a>', '[Title More](https://a.test/)'],
  'a diagram': [
    '<svg><style>a{}</style><text>Client</text><foreignObject><p>Server</p></foreignObject></svg>',
    '[Diagram: Client, Server]',
  ],
  'a diagram in place of its code': ['<pre><div>mermaid<button>Copy</button></div><svg></svg></pre>', '[Diagram]'],
  icons: [
    '<p>A<svg width="9" height="9"></svg><i style="font-family:Material Icons">home</i> <svg width="9" height="9" aria-label="Yes"></svg></p>',
    'A [Icon: Yes]',
  ],
  'what is embedded': [
    '<p><canvas aria-label="Sales"></canvas><iframe title="Map" src="/map"></iframe><video></video><iframe width="0" style="border:0"></iframe></p>',
    '[Canvas: Sales] [Embedded content: Map](https://plain.test/map) [Video]',
  ],
  'a widget that cannot be read': ['<x-chart style="display:block;height:99px"></x-chart>', '[Widget]'],
  fields: [
    '<p>Rate <input value="5"><select><option>a<option selected>b</select><input type="password" value="c"></p>',
    'Rate [Field: 5] [Field: b] [Field]',
  ],
  'an image in layers, in a button': [
    '<button><img src="/a.png" width="99" height="99"><img src="/a.png" alt="A cat" width="99" height="99"><img src="/a.png"></button>',
    '![A cat](https://plain.test/a.png)',
  ],
  'an image over its preview': [
    '<div><img src="/s.png" style="position:absolute;width:99px;height:99px"><img src="/l.png" width="99" height="99"></div>',
    '![](https://plain.test/l.png)',
  ],
  'two images, and one with no lasting address': [
    '<p><img src="/a.png"> <img src="/b.png"> <img src="blob:https://plain.test/1" alt="Plot"></p>',
    '![](https://plain.test/a.png) ![](https://plain.test/b.png) [Image: Plot]',
  ],
  'what is hidden only from screen readers': [
    '<p><span aria-hidden="true">✅</span> Done<span aria-hidden="true">Done</span></p>',
    '✅ Done',
  ],
  'boxes that only the style sheet makes': [
    '<x-a style="display:block">One</x-a><x-a style="display:flex"><span>Two</span><span>three</span></x-a>',
    'One\n\nTwo three',
  ],
  'line breaks that only the style sheet keeps': [
    '<p style="white-space:pre-wrap"><b>a</b>\nb<br>\nc\n\nd</p>',
    '**a**\nb  \nc\n\nd',
  ],
  'bars in a cell': [
    '<table><tr><th>One<th>Two<tr><td>a || b<td>Six</table>',
    '| One | Two |\n| --- | --- |\n| a \\|\\| b | Six |',
  ],
  'shadow roots and slots': [
    '<x-a><template shadowrootmode="open"><style>i{display:none}</style><h2><slot name="t"></slot></h2><i>No</i><slot></slot><slot name="u">Usual</slot></template><p>Body</p><span slot="t">Title</span><p slot="x">Unused</p></x-a>',
    '## Title\n\nBody\n\nUsual',
  ],
  'marks that need no escape, and those that do': [
    '<p>a_b [1] _c_ [d](e) *f*</p>',
    'a_b [1] \\_c\\_ \\[d\\](e) \\*f\\*',
  ],
};

test('Markdown is rebuilt from standard HTML alone', async ({ page }) => {
  const ours = withSentinel('', SENTINEL).replaceAll('<', '&lt;');
  const tab = await show(page, site, `<div id="ours">${ours}</div><div id="answer"></div>`);

  for (const [name, [html, markdown]] of Object.entries(cases)) {
    await page.locator('#answer').evaluate((answer, content) => answer.setHTMLUnsafe(content), html!);
    expect.soft(await tab.markdown(), name).toBe(markdown);
  }
});
