import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { withSentinel } from '../../machines/round/sentinel.ts';
import { providerNamed } from '../../src/providers/index.ts';
import { test as base, SENTINEL, show as showAs } from '../support/pages.ts';

/** With our sentinel added to the message that has the words `ours`. */
async function show(page: Page, html: string, ours?: string) {
  const tab = await showAs(page, providerNamed('chatgpt'), html);
  if (ours) await page.getByText(ours).evaluate((message, line) => message.append(line), withSentinel('', SENTINEL));
  return tab;
}

const test = base.extend<{ open: (name: string, ours?: string) => ReturnType<typeof show> }>({
  open: ({ page, saved }, use) => use((name, ours) => show(page, saved(`chatgpt-${name}`), ours)),
});

test('a finished Shell turn is paired with its answer and its own copy button', async ({ open }) => {
  const tab = await open('shell-completed', 'Reply with exactly');

  expect(await tab.look()).toMatchObject({
    layout: 'shell',
    hasStop: false,
    notice: null,
    turn: {
      messageId: '11111111-1111-4111-8111-111111111111',
      answer: { id: '22222222-2222-4222-8222-222222222222', model: null, tail: 'OK' },
      generating: false,
      hasActions: true,
      notice: null,
    },
  });
  expect(await tab.copyButtonLabel()).toBe('Copy');
  expect(await tab.markdown()).toBe('OK');
});

test('a thinking Shell turn is generating, and its progress notes are no answer', async ({ open }) => {
  const tab = await open('shell-streaming', 'Compare three');

  expect(await tab.look()).toMatchObject({
    layout: 'shell',
    hasComposer: true,
    hasStop: true,
    notice: null,
    turn: {
      messageId: '33333333-3333-4333-8333-333333333333',
      answer: null,
      generating: true,
      hasActions: false,
      notice: null,
    },
  });
  expect([await tab.markdown(), await tab.draft()]).toEqual(['', '']);
});

test('a thinking Shell turn is still generating in a gap of the Stop button', async ({ open, page }) => {
  const tab = await open('shell-streaming', 'Compare three');

  await page.getByLabel('Stop').evaluate((button) => button.setAttribute('aria-label', 'Start Voice'));

  expect(await tab.look()).toMatchObject({ hasStop: false, turn: { generating: true } });
});

test('a finished Classic turn gives its ids and model, past the decoy composer and the promotion', async ({ open }) => {
  const tab = await open('classic-formatting', 'Reply with a short formatting');

  expect(await tab.look()).toMatchObject({
    layout: 'classic',
    hasComposer: true,
    hasOurDraft: false,
    hasStop: false,
    notice: null,
    turn: {
      messageId: 'e4521768-c340-46e1-9aa2-ec0132400fde',
      answer: { id: '7a00741b-48d8-4c8b-a960-eee1717e3b19', model: 'gpt-5-5' },
      generating: false,
      hasActions: true,
      notice: null,
    },
  });
  expect([await tab.copyButtonLabel(), await tab.draft()]).toEqual(['Copy response', '']);
});

test('Markdown is rebuilt from a real answer with its lists, table, code and maths, and no labels', async ({
  open,
}) => {
  const markdown = await (await open('classic-formatting', 'Reply with a short formatting')).markdown();

  const shapes = [
    /^## [\w ]+$/,
    /^\*\*\w+\*\* \*\w+\* `[\w.()]+` and \[example\.com]\(https:\/\/example\.com\) [\w .]+$/,
    /^- [\w ]+\n- [\w ]+\n {2}- [\w ]+\n- [\w ]+$/,
    /^1\. [\w .]+\n2\. [\w .]+$/,
    /^(\| \w+ ){3}\|\n(\| --- ){3}\|(\n(\| [\w-]+ +){3}\|){2}$/,
    /^> [\w .]+$/,
    /^---$/,
    /^```python\n\w+ = "\w+"\n(.+\n){3} {4}print\(w\)\n(.+\n){2}```$/,
    /^```json\n\{\n {2}".+"\n}\n```$/,
    /^\w+: \\\(E = mc\^2\\\)$/,
    /^\\\[\n\\sum_\{i=1}\^\{3} i = 6\n\\]$/,
  ];
  expect(markdown.split('\n\n')).toEqual(shapes.map((shape) => expect.stringMatching(shape)));
});

test("a turn whose report is in a frame does not borrow the next turn's answer", async ({ open }) => {
  const tab = await open('classic-deep-research', 'How did tidal mills');

  expect(await tab.look()).toMatchObject({ notice: null, turn: { messageId: 'turn-a1', answer: null, notice: null } });
});

test('a later turn is paired with the answer that follows it', async ({ open }) => {
  const tab = await open('classic-deep-research', 'Now summarise');

  expect((await tab.look()).turn).toMatchObject({ messageId: 'turn-a3', answer: { id: 'turn-a4', model: 'gpt-5-5' } });
});

test.for(['shell-completed', 'shell-streaming', 'classic-formatting', 'classic-deep-research'])(
  '%s, without our sentinel, has no turn of ours and no sign of trouble',
  async (name, { open }) => {
    expect(await (await open(name)).look()).toMatchObject({ hasMessages: true, turn: null, notice: null });
  },
);

const classicTurn = (answer: string) => `
  <div data-message-author-role="user"><div class="whitespace-pre-wrap">Ours</div></div>
  <div data-message-author-role="assistant"><div class="markdown">${answer}</div></div>`;

test.for([
  [
    'a citation pill',
    '<p>So.<span data-testid="webpage-citation-pill"><a href="https://epa.test/">EPA+1</a></span></p>',
    'So. [EPA](https://epa.test/)',
  ],
  ["another's referral mark", '<a href="https://a.test/?utm_source=b">a</a>', '[a](https://a.test/?utm_source=b)'],
  ['code broken by <br>', '<pre><div class="cm-content">a<br><br>  b</div></pre>', '```\na\n\n  b\n```'],
  ['a fence within code', '<pre><code class="language-md">```\nx\n```</code></pre>', '````md\n```\nx\n```\n````'],
  [
    'a list that starts late and holds code',
    '<ol start="9"><li><p>a</p></li><li><p>b</p><pre><code>c\n d</code></pre></li></ol>',
    '9. a\n10. b\n\n    ```\n    c\n     d\n    ```',
  ],
])('Markdown is rebuilt from %s', async ([, html, markdown], { page }) => {
  expect(await (await show(page, classicTurn(html!), 'Ours')).markdown()).toBe(markdown);
});

test('a notice counts outside an answer, and not when an answer quotes it', async ({ page }) => {
  const notice = '<div role="dialog">Too many requests</div>';

  expect((await (await show(page, classicTurn(notice), 'Ours')).look()).notice).toBeNull();
  expect((await (await show(page, classicTurn('') + notice, 'Ours')).look()).notice?.code).toBe('rate_limited');
});
