import type { NoticeRule } from '../../browser/injected/chat/types.ts';
import { textOutside } from '../selectors.ts';
import type { KnownLayout, Site } from '../site.ts';

const row = '[id^="response-"]';
/** A row of Grok's. Older pages have no test ids, and only a row's alignment shows its author. */
const assistantRow = `${row}:is(.items-start, :has([data-testid="assistant-message"]))`;
const userRow = `${row}:is(.items-end, :has([data-testid="user-message"]))`;
const body = '.response-content-markdown';

const editor = ':is(.ProseMirror[contenteditable="true"], textarea[aria-label="Ask Grok anything"])';
const composer = `:is(form, [data-testid="chat-input"]):not(${row} *) ${editor}`;
/** The Stop button, also by its icon, which is the same in every language. */
const stop = 'button:is([aria-label="Stop model response"], :has(g[id="name=player-stop"]))';

const layout: KnownLayout = {
  name: 'grok.com',
  composer,
  send: `:is(button[data-testid="chat-submit"], form:has(${editor}) button[type="submit"]):not(${stop})`,
  stop,
  userText: `${userRow} ${body}`,
  answer: `${assistantRow} ${body}:not(.thinking-container *)`,
  joinsAnswer: true,
  // A button in the action bar, since the empty bar is there from the start.
  finished: `${assistantRow} .action-buttons button`,
  activity: `[data-testid="canvas-working-indicator"]:not([data-settled]), ${assistantRow} :is(.grok-bot, [data-sd-animate])`,
  furniture: 'button, .thinking-container, [data-no-copy]',
  inlineCode: 'span[class~="!font-mono"]',
  citation: 'a.citation',
  codeBlock: '[data-code-card], [data-testid="code-block"]',
  codeText: 'pre > code',
};

const limits = 'before limit is gone$|^Message limit reached|Grok is under heavy usage right now';
const suggestion = `${row} button`;

const signs: NoticeRule[] = [
  { code: 'signed_out', scope: 'page', selector: `:is(a, button):not(${row} *)`, text: '^(Sign|Log) in$' },
  // An older turn may keep the notice of a limit that has long been lifted.
  { code: 'rate_limited', scope: 'page', selector: textOutside(row), text: limits },
  {
    code: 'rate_limited',
    scope: 'turn',
    selector: `${textOutside(`${body}, .thinking-container`)}:not(${suggestion})`,
    text: limits,
  },
  { code: 'provider_error', scope: 'turn', selector: '[role="alert"]', text: 'Your usage limit has been updated' },
];

export const page: Site['page'] = {
  layouts: [layout],
  signs,
  private: 'nav, a[href^="/c/"]',
  recentLinks: 'a[href^="/c/"]',
  picker: { trigger: 'button#model-select-trigger', row: '[role="menuitem"], [role="menuitemradio"]' },
  files: {
    form: `form:has(${editor})`,
    input: 'input[type="file"]',
    chip: ':is(li, [role="listitem"]):has(button[aria-label="Remove this attachment"])',
    remove: 'button[aria-label="Remove this attachment"]',
    message: row,
  },
};
