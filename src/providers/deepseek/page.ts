import type { NoticeRule } from '../../browser/injected/chat/types.ts';
import { textOutside } from '../selectors.ts';
import type { KnownLayout, Site } from '../site.ts';

/** Send and Stop are one element with no name, and only its icon tells them apart. */
const buttonWithIcon = (path: string): string =>
  `div[role="button"]:is(.ds-button--primary, .ds-icon-button):has(path[d^="${path}"])`;
const disabled = '.ds-button--disabled, .ds-icon-button--disabled, [aria-disabled="true"]';

const layout: KnownLayout = {
  name: 'chat',
  composer: 'textarea:is([name="search"], [placeholder*="DeepSeek"])',
  paste: 'text',
  // The length at which a paste becomes an attachment is not known.
  pasteChars: 1000,
  send: `${buttonWithIcon('M8.3125')}:not(${disabled})`,
  stop: buttonWithIcon('M2 4.88'),
  userText: '.ds-message:not(:has(.ds-markdown))',
  // Thinking is Markdown too, but lacks the second class.
  answer: '.ds-markdown.ds-assistant-message-main-content',
  joinsAnswer: true,
  finished: '.ds-message:has(.ds-markdown) ~ .ds-flex [role="button"]',
  furniture: '[role="button"], button, svg',
  citation: 'a:has(.ds-markdown-cite), a.ds-markdown-cite',
  codeBlock: '.md-code-block',
  codeText: 'pre',
  codeHeader: '.md-code-block-banner-wrap span:not([role="button"] *, button *)',
};

// The markup of the notices is not known, only their words.
const notice = textOutside('.ds-message');
const FULL = '^Length limit reached';

const signs: NoticeRule[] = [
  { code: 'rate_limited', scope: 'turn', selector: notice, text: '^Messages too frequent' },
  { code: 'conversation_full', scope: 'turn', selector: notice, text: FULL },
  { code: 'conversation_full', scope: 'page', selector: notice, text: FULL },
  { code: 'prompt_rejected', scope: 'page', selector: notice, text: '^Content is too long' },
  { code: 'answer_cut_off', scope: 'turn', selector: ':is(button, [role="button"])', text: '^(Continue|继续生成)$' },
];

export const page: Site['page'] = {
  layouts: [layout],
  signs,
  private: 'a[href^="/a/chat/s/"], img[src*="user-avatar"]',
  recentLinks: 'a[href^="/a/chat/s/"]',
};
