import { expect } from 'vitest';
import { withSentinel } from '../../machines/round/sentinel.ts';
import { defineProvider } from '../../src/providers/define.ts';
import { SENTINEL, show, test } from '../support/pages.ts';

/** It is known where its answers are, and nothing of what is in them. */
const site = defineProvider({
  name: 'plain',
  title: 'Plain',
  newChatUrl: 'https://plain.test/',
  page: { layouts: [{ name: 'only', userText: '#ours', answer: '#answer' }] },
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
  'marks that need no escape, and those that do': [
    '<p>a_b [1] _c_ [d](e) *f*</p>',
    'a_b [1] \\_c\\_ \\[d\\](e) \\*f\\*',
  ],
};

test('Markdown is rebuilt from standard HTML alone', async ({ page }) => {
  const ours = withSentinel('', SENTINEL).replaceAll('<', '&lt;');
  const tab = await show(page, site, `<div id="ours">${ours}</div><div id="answer"></div>`);

  for (const [name, [html, markdown]] of Object.entries(cases)) {
    await page.locator('#answer').evaluate((answer, content) => (answer.innerHTML = content), html!);
    expect.soft(await tab.markdown(), name).toBe(markdown);
  }
});
