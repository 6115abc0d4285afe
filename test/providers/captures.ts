import type { Page } from 'playwright-core';
import { beforeSentinel, mintSentinel, nonceOf, withSentinel } from '../../machines/round/sentinel.ts';
import type { PageSnapshot } from '../../src/browser/injected/chat/types.ts';
import type { Provider } from '../../src/providers/provider.ts';
import { show } from '../support/pages.ts';

/** An answer by its form alone, since its words are other people's. */
export interface Form {
  /** The kind of each of its blocks. */
  outline: string;
  links: number;
  formulas: number;
}

export interface Capture {
  file: string;
  provider: string;
  /** Where a reader sees the messages and, of those that have one, the answers. No provider is told. */
  asked: string;
  answered: string;
  /** Null is a turn with no answer in the page. */
  turns: (Form | null)[];
  /** Each is in one of the answers. */
  has?: RegExp[];
  /** If it was saved with the signs that each turn is over: what else a look shows. */
  atRest?: Partial<PageSnapshot>;
  /** A report lies in a panel, outside all turns. This makes a turn of it. */
  edit?: (html: string) => string;
}

const form = (outline: string, { links = 0, formulas = 0 } = {}): Form => ({ outline, links, formulas });

const shell = {
  provider: 'chatgpt',
  asked: '[data-user-message-bubble] .whitespace-pre-wrap',
  answered: '[data-chatgpt-selection-message-id] > div',
};
const classic = { provider: 'chatgpt', asked: '[data-turn="user"] .whitespace-pre-wrap', answered: '.markdown' };

export const captures: Capture[] = [
  { file: 'chatgpt-shell-completed', ...shell, turns: [form('p')] },
  { file: 'chatgpt-shell-streaming', ...shell, turns: [null] },
  {
    file: 'chatgpt-classic-formatting',
    ...classic,
    turns: [form('h2 p ul ol table quote hr python json p maths', { links: 1, formulas: 2 })],
    has: [/\n {4}print\(w\)\n/, /\]\(https:\/\/example\.com\)/, /\\\[\n\\sum_\{i=1}\^\{3} i = 6\n\\]/],
  },
  { file: 'chatgpt-classic-deep-research', ...classic, turns: [null, form('p p')] },
  {
    file: 'claude-research',
    provider: 'claude',
    asked: '[data-testid="user-message"] p',
    answered: '.standard-markdown',
    edit: (html) => `<div data-testid="user-message"><p>Ours</p></div><div data-is-streaming="false">${html}</div>`,
    turns: [form('h1 p h2 p p p h2 p p p p p p h2 p p p ul p p p h2 p p p p h2 p table p p hr h2 p p', { links: 23 })],
    has: [/`curl -fsSL \S+ \| sh`/, /\n\| \*\*Pro\*\* \| \$20/, / \[Axios]\(https:\/\/www\.axios\.com\/\S+\)/],
  },
  {
    file: 'gemini-thoughts-math',
    provider: 'gemini',
    atRest: { pickerLabel: 'Flash' },
    asked: 'user-query p',
    answered: '.markdown',
    turns: [form('p hr h3 p h3'), form('p hr h3 ul p', { formulas: 6 }), form('p p h3 ul h3 ol p ul', { formulas: 1 })],
    has: [/\\\(p = mv\\\)/, /= \\frac\{1}/, /\n {2}- \w+: `#2563eb`/, /\n {2}6\. \*\*/],
  },
  {
    file: 'gemini-deep-research',
    provider: 'gemini',
    asked: '.query-text-line:last-of-type',
    answered: 'model-response .markdown',
    turns: [form('p p'), form('p p')],
    has: [/\n\n\[Attachment: [\w -]+]$/],
  },
  {
    file: 'gemini-deep-research',
    provider: 'gemini',
    asked: '#ours',
    answered: '#extended-response-markdown-content',
    edit: (html) =>
      html.replace(
        '<immersive-panel',
        '<user-query><p id="ours" class="query-text">Ours</p></user-query><model-response>$&',
      ),
    turns: [form('h1 h2 p h2 p')],
  },
  {
    file: 'grok-two-turns',
    provider: 'grok',
    atRest: { hasComposer: false },
    asked: '.items-end > .message-bubble p',
    answered: '.items-start > .message-bubble .markdown',
    turns: [form('p'), form('p p ul p p')],
    has: [/^\*\*[^*]+\*\*\n/, /(\n- [^\n]+){5}\n\n/],
  },
  {
    file: 'perplexity-citations',
    provider: 'perplexity',
    atRest: { hasComposer: true, pickerLabel: 'Model' },
    asked: 'span.select-text',
    answered: '.prose',
    turns: [form('p', { links: 1 }), form('p'), form('p p p p p p p', { formulas: 7 })],
    has: [
      /^\S+ \[perplexity]\(https:\/\/docs\.perplexity\.ai\/\S+\)$/,
      /\\\(x = \\dfrac\{-b \\pm \\sqrt\{b\^2 - 4ac}}\{2a}\\\)/,
    ],
  },
  {
    file: 'claude-composer',
    provider: 'claude',
    atRest: { hasComposer: true, pickerLabel: 'Sonnet 4.6 Adaptive' },
    asked: '[data-testid="user-message"] p',
    answered: '.standard-markdown',
    turns: [form('p hr p elixir table maths', { links: 1, formulas: 1 })],
    has: [/\n\| --- \| ---: \|/],
  },
  {
    file: 'gemini-hidden-tool-code',
    provider: 'gemini',
    asked: 'user-query p',
    answered: '.markdown',
    turns: [form('p p table table')],
    has: [/^[\w ]+\n\n\[Attachment: \w+\.md]\n\n\|/],
  },
];

/** Words of the saved pages' controls, thinking, cards and suggestions. */
export const FURNITURE =
  /\bCopy\b|\bRun\b|Publish|Show thinking|Thoughts|You said|Placeholder text|Worked for|sources|Compare\b|\d\.\ds\b|Latest AI news|Jan \d+,|\u200B/;

const kinds: [RegExp, string][] = [
  [/^- /, 'ul'],
  [/^\d+\. /, 'ol'],
  [/^\|/, 'table'],
  [/^>/, 'quote'],
  [/^---$/, 'hr'],
  [/^\\\[\n/, 'maths'],
];

export function formOf(markdown: string): Form {
  const kindOf = (block: string): string => {
    const heading = /^#+(?= )/.exec(block)?.[0];
    const other = /^```(\w+)/.exec(block)?.[1] ?? kinds.find(([pattern]) => pattern.test(block))?.[1];
    return heading ? `h${heading.length}` : (other ?? 'p');
  };
  return {
    outline: markdown
      .replaceAll(/^```[^]*?^```/gm, (code) => code.replaceAll('\n\n', '\n'))
      .split('\n\n')
      .map(kindOf)
      .join(' '),
    links: markdown.match(/\]\(https:/g)?.length ?? 0,
    formulas: markdown.match(/\\\(|^\\\[$/gm)?.length ?? 0,
  };
}

/**
 * Gives each turn a sentinel of its own, as if we had asked it, and reads each as a round would. `provider` may have any
 * selectors, or none.
 */
export async function readCapture(
  page: Page,
  provider: Pick<Provider, 'newChatUrl' | 'page'>,
  capture: Capture,
  html: string,
) {
  const tab = await show(page, provider, capture.edit?.(html) ?? html);
  const sentinels = capture.turns.map((_, index) => mintSentinel(0, `8f41c2a${index}`));
  const answered = sentinels.filter((_, index) => capture.turns[index]);
  const addTo = (selector: string, texts: string[], tag: string): Promise<void> =>
    page
      .locator(selector)
      .evaluateAll(
        (parts, added) =>
          added.texts.forEach((textContent, index) =>
            parts[index]!.append(Object.assign(document.createElement(added.tag), { textContent })),
          ),
        { texts, tag },
      );
  await addTo(
    capture.asked,
    sentinels.map((sentinel) => withSentinel('', sentinel)),
    'span',
  );
  await addTo(capture.answered, answered, 'p');

  const turns = [];
  for (const sentinel of sentinels) {
    await tab.script(`brief(${JSON.stringify({ page: provider.page, nonce: nonceOf(sentinel) })})`);
    // Null unless what is read ends in this very turn's sentinel.
    turns.push({ look: await tab.look(), markdown: beforeSentinel(await tab.markdown(), sentinel) });
  }
  return turns;
}
