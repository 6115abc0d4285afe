import type { NoticeRule } from '../../browser/injected/chat/types.ts';
import { saying } from '../selectors.ts';
import type { KnownLayout, Site } from '../site.ts';

const box = ':is(ms-prompt-box, ms-prompt-input-wrapper)';
const model = '[data-turn-role="Model"]';
const thoughts = 'ms-thought-chunk';

export const markup = {
  // An icon is a span whose text is the icon's name.
  furniture: `button, ${thoughts}, .author-label, .actions-container, .turn-footer, [class*="material-symbols"]`,
  inlineCode: '.inline-code',
  codeBlock: 'ms-code-block',
  codeText: 'pre code',
} satisfies Partial<KnownLayout>;

const layout: KnownLayout = {
  name: 'chat',
  composer: `${box} textarea`,
  send: 'ms-run-button button:is([type="submit"], [aria-label="Run"])',
  // The button's text may start with its icon's name.
  stop: saying(`:is(${box}, ms-run-button, ms-stop-button) button`, String.raw`^(\w+\s*)?Stop\b`),
  userText: '[data-turn-role="User"] ms-text-chunk',
  // Thoughts have a text chunk too, and may have a turn of their own.
  answer: `${model} ms-text-chunk:not(${thoughts} *)`,
  joinsAnswer: true,
  finished: '.turn-footer button',
  copy: `ms-chat-turn:has(${model}):not(:has(${thoughts})) ms-chat-turn-options button`,
  copyItem: 'Copy (as )?Markdown$',
  activity: 'ms-chat-loading-indicator',
  ...markup,
};

const LIMITS = 'You.ve reached your rate limit|user has exceeded quota';
const toasts = '.toast:is(.warning, .error), mat-snack-bar-container';
const callout = 'ms-callout.error-callout';
/** A model's turn without its thoughts, which may quote any notice. */
const inPlaceOfAnswer = `${model} .turn-content:not(:has(${thoughts}))`;

/** The signs of a rate limit. An alert alone is none, since streaming uses alerts, and nor is an older turn's error. */
export const limits = (turn: string): NoticeRule[] => [
  { code: 'rate_limited', scope: 'page', selector: `:is(${toasts}, ${callout}):not(${turn} *)`, text: LIMITS },
  { code: 'rate_limited', scope: 'turn', selector: `${toasts}, ${callout}, ms-error-callout`, text: LIMITS },
];

const signs: NoticeRule[] = [
  ...limits('ms-chat-turn'),
  { code: 'rate_limited', scope: 'turn', selector: inPlaceOfAnswer, text: LIMITS },
  { code: 'rate_limited', scope: 'answer', selector: '*', text: `^(${LIMITS})` },
  { code: 'human_check', scope: 'turn', selector: `${toasts}, ${callout}`, text: 'content: permission denied' },
  {
    code: 'provider_error',
    scope: 'turn',
    selector: inPlaceOfAnswer,
    text: 'An internal error has occurred|Content blocked|Prohibited content',
  },
];

export const page: Site['page'] = {
  layouts: [layout],
  signs,
  private: 'nav, a[href*="/prompts/"], [aria-label^="Google Account"]',
  recentLinks: 'a[href*="/prompts/"]',
  picker: {
    // Only the card's title, since the rest of it describes the model.
    trigger: 'button.model-selector-card :is(.title, [data-test-id="model-name"])',
    menu: '[role="dialog"]:has(.model-options-container)',
    row: '.model-options-container button.content-button',
    isVirtual: true,
    efforts: { minimal: [], low: [], medium: [], high: [] },
    effortMenu: {
      trigger: 'mat-select[aria-label="Thinking Level"]',
      menu: '[role="listbox"]',
      row: '[role="option"]',
      checked: '[aria-selected="true"]',
    },
  },
  files: {
    form: box,
    opener: 'ms-add-media-button button, [data-test-id="add-media-button"]',
    input: 'input[data-test-upload-file-input], [role="menu"] input[type="file"]',
    chip: 'button[aria-label="Remove media"]',
    remove: 'button[aria-label="Remove media"]',
    // The whole chat, since a file may be a turn of its own.
    message: '.chat-session-content',
    card: '[data-turn-role="User"] :is(ms-image-chunk, ms-file-chunk)',
  },
};
