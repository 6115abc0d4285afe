import type { NoticeRule } from '../../browser/injected/chat/types.ts';
import type { KnownLayout, Site } from '../site.ts';

const form = '[data-ask-input-container]';
const bubble = '[class~="group/user-bubble"]';
const question = '[class~="group/query"]';
/** Deep research puts its report in a card of its own, beside the answer. */
const report = 'div.bg-raised.rounded-lg .prose.max-w-none';

export const activeMode = `${form} button[aria-pressed="true"]`;

/** One layout for both front ends, whose selectors do not clash. The older has tabs and `markdown-content-N`. */
const layout: KnownLayout = {
  name: 'thread',
  composer: '#ask-input[contenteditable="true"]',
  paste: 'text',
  // The length at which a paste becomes an attachment is not known.
  pasteChars: 1000,
  // The button's icon is the same in every language.
  send: `button:is([aria-label="Submit"], ${form} button:has(use[*|href$="#pplx-icon-arrow-right"]))`,
  stop: 'button[aria-label^="Stop response"]',
  userText: `${bubble}, ${question}:not(${bubble} *)`,
  answer: `:is(:is([data-workflow-final-text], [id^="markdown-content-"]) .prose, ${report}):not(${bubble} *)`,
  joinsAnswer: true,
  // "Copy query", "Copy code" and "Copy contents" are other buttons.
  finished: '[data-workflow-text-footer] button, button[aria-label="Copy"]',
  furniture: 'button, :is(table, thead, tr, :has(table))[aria-hidden="true"]',
  citation: 'span.citation, [data-pplx-citation]',
  codeHeader: '[data-testid="code-language-indicator"]',
};

const signs: NoticeRule[] = [
  { code: 'signed_out', scope: 'page', selector: 'button[aria-label="Sign in"]' },
  { code: 'signed_out', scope: 'page', selector: '[role="dialog"]', text: 'Sign in to continue using Perplexity' },
  { code: 'signed_out', scope: 'answer', selector: '*', text: String.raw`^Sign up and repeat your request\.?$` },
  { code: 'rate_limited', scope: 'page', selector: '[role="dialog"], [role="alert"]', text: 'free searches limit' },
];

const lock = ':is(use[*|href$="pplx-icon-lock"], .pplx-icon-lock)';

export const page: Site['page'] = {
  layouts: [layout],
  signs,
  private: `nav a, a[href^="/search/"]:not(.prose *)`,
  recentLinks: 'a[href^="/search/"]:not(.prose *)',
  picker: {
    // The picker is labelled with the chosen model, and is the last button that opens a menu.
    trigger: `${form} button:is([aria-label="Model"], [aria-label="Choose a model"], [aria-haspopup="menu"]:not([aria-pressed], [aria-label="Add files or tools"]))`,
    row: `[role="menuitemradio"], [role="menuitemcheckbox"], [role="menuitem"]:has(${lock})`,
    locked: `[aria-disabled="true"], ${lock}`,
    efforts: { standard: [], thinking: [] },
    plainEffort: 'standard',
    // Escape would stop an answer.
    closesBy: 'trigger',
  },
  files: {
    form,
    input: 'input[type="file"]',
    chip: 'button[aria-label^="Remove"]',
    remove: 'button[aria-label^="Remove"]',
    message: '[data-workflow-entry], [role="tabpanel"]',
  },
  modes: {
    chip: activeMode,
    menuRow: '[role="menuitemradio"]',
    // The Computer mode is an autonomous agent, which a round must not start.
    surfaceButton: `${form} button[aria-pressed]`,
    workLabel: '^Computer$',
    widget: report,
  },
};
