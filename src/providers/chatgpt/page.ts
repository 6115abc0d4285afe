import type { ModeMap, NoticeRule } from '../../browser/injected/chat/types.ts';
import type { KnownLayout, Site } from '../site.ts';
import { efforts } from './models.ts';

const shellForm = 'form[data-chatgpt-composer]';
const stopLabels = ['Stop', '停止', '중지', 'Остановить'].map((label) => `[aria-label^="${label}"]`).join();

const shell: KnownLayout = {
  name: 'shell',
  marker: `${shellForm}, [data-turn-key]`,
  composer: `${shellForm} .ProseMirror[contenteditable="true"]`,
  send: `${shellForm} button.bg-composer-primary[type="submit"]`,
  stop: `${shellForm} button.bg-composer-primary:is(${stopLabels})`,
  userText: '[data-user-message-bubble] .whitespace-pre-wrap',
  userId: 'data-turn-key',
  // Progress notes use the same text style, but lie outside the message.
  answer:
    '[data-chatgpt-selection-message-id] :is([data-markdown-text-style="assistant-message"], [data-dil-response]):not([data-dil-response] *)',
  answerId: 'data-chatgpt-selection-message-id',
  // The first button of the bar, whatever the language. The user's own bar lies inside its unit.
  copy: '.turn-action-controls:not([data-chatgpt-search-unit-key] *) button',
  activity: '[class*="cadencedShimmer-"], [data-markdown-animated]',
  furniture: '[data-markdown-copy="exclude"], button, svg, .sr-only',
  inlineCode: '[data-markdown-copy="inline-code"]',
  codeBlock: '[data-markdown-copy="code-block"]',
  codeText: '[data-code-block-source] > code, pre > code, .cm-content',
  codeHeader: '[data-markdown-copy="exclude"]',
};

/** A turn says whose it is twice, on its wrapper and on its message. Either will do. */
const saidBy = (role: string): string => `:is([data-turn="${role}"], [data-message-author-role="${role}"])`;

const classic: KnownLayout = {
  name: 'classic',
  marker: '#prompt-textarea, [data-message-author-role]',
  composer: 'div#prompt-textarea[contenteditable="true"]',
  send: 'form button[data-testid="send-button"]',
  stop: 'form button[data-testid="stop-button"]',
  userText: `${saidBy('user')} .whitespace-pre-wrap`,
  userId: 'data-message-id',
  answer: `:is([data-message-author-role="assistant"], [data-turn="assistant"] [data-message-id]) .markdown:not([data-streaming-response-status] *)`,
  answerId: 'data-message-id',
  answerModel: 'data-message-model-slug',
  // The user's turn has a button with the same test id.
  copy: `:is(${saidBy('assistant')}, :has(${saidBy('assistant')}):not(:has(${saidBy('user')}))) [data-testid="copy-turn-action-button"]`,
  activity: '.loading-shimmer, .streaming-animation, .result-streaming',
  furniture: 'button:not(.behavior-btn), svg, .sr-only',
  citation: '[data-testid="webpage-citation-pill"]',
  inlineCode: 'code:not(pre *)',
  codeBlock: 'pre',
  codeText: '.cm-content, code',
  codeHeader: '.sticky',
};

const alerts = '[role="alert"], .text-token-text-error';
export const CONVERSATION_FULL = 'maximum length for this conversation';
export const PROMPT_TOO_LONG = 'message you submitted was too long';
const usageCap = 'hit your limit|reached our limit of messages';

const signs: NoticeRule[] = [
  {
    code: 'signed_out',
    scope: 'page',
    selector: '[data-testid="login-button"], #modal-no-auth-login, #modal-expired-session, #mobile-composer-prompt',
  },
  { code: 'signed_out', scope: 'page', selector: 'button, a', text: '^(Log in|Sign up for free)$' },
  {
    code: 'account_blocked',
    scope: 'bare',
    selector: 'body',
    text: 'Suspicious activity detected.*secure your account',
  },
  { code: 'account_blocked', scope: 'page', selector: '[role="dialog"]', text: 'Suspicious activity detected' },
  { code: 'rate_limited', scope: 'page', selector: '#modal-conversation-history-rate-limit [role="dialog"]' },
  {
    code: 'rate_limited',
    scope: 'page',
    selector: '[role="dialog"]',
    text: `Too many requests|リクエストが多すぎます|Excesso de solicitações|${usageCap}`,
  },
  { code: 'conversation_full', scope: 'page', selector: alerts, text: CONVERSATION_FULL },
  {
    code: 'load_failed',
    scope: 'bare',
    selector: 'body',
    text: 'Could not load this ChatGPT conversation|Unable to load conversation',
  },

  { code: 'conversation_full', scope: 'turn', selector: alerts, text: CONVERSATION_FULL },
  { code: 'prompt_rejected', scope: 'turn', selector: alerts, text: PROMPT_TOO_LONG },
  {
    code: 'stream_lost',
    scope: 'turn',
    selector: `${alerts}, [role="status"]`,
    text: 'Connection interrupted|Resume stream unavailable|A network error occurred|Stream cache expired|stream recovery polling',
  },
  {
    code: 'provider_error',
    scope: 'turn',
    selector: '[data-turn] .text-token-text-error, [data-turn-key] [role="alert"]',
  },
];

const modes: ModeMap = {
  plus: 'form :is(#composer-plus-btn, [data-composer-navigation-target="add-context"])',
  menuRow: ':is([role="menuitemradio"], [role="menuitem"], .__menu-item):not(a, nav *)',
  chip: 'form :is([data-inline-selection-pill], [app-mention-name], button[aria-label$="click to remove"])',
  surfaceButton: 'button[role="radio"], [role="group"] > button[aria-pressed], [aria-label="Composer mode"] button',
  workLabel: '^(Work|工作|ワーク)$',
  image: ':is([class*="imagegen-image"], [data-testid="generated-image-preview"]) img',
  widget: 'iframe[title="internal://deep-research"]',
  fileButton: 'button.behavior-btn',
};

export const page: Site['page'] = {
  modes,
  layouts: [shell, classic],
  signs,
  picker: {
    trigger: 'button[data-codex-intelligence-trigger], form button.__composer-pill[aria-haspopup="menu"]',
    efforts,
    toggle: '[data-model-picker-view-toggle]',
    toggleText: '^(Advanced|Erweitert|詳細設定|詳細表示|高级|고급|Select model|Selecionar modelo)$',
  },
  files: {
    form: `${shellForm}, form[data-type="unified-composer"]`,
    input: 'input[type="file"]:is(:not([accept]), [accept=""])',
    chip: 'button.composer-attachment-surface, [role="group"][aria-label]:has(button[aria-label^="Remove file"])',
    remove: 'button.composer-attachment-surface ~ button, button[aria-label^="Remove "]',
    busy: '[aria-busy="true"], [role="progressbar"], [data-state="uploading"], [data-state="loading"], [data-state="pending"]',
    notice: '[role="alert"]:not([data-turn-key] *, [data-turn] *), [role="dialog"]',
    noticeText: 'Unable to upload|already uploaded this file|upload failed|upload limit',
    message: '[data-chatgpt-search-unit-key$=":user"], [data-turn="user"]',
  },
  private: 'nav, [data-testid="accounts-profile-button"]',
  recentLinks: 'nav a[href*="/c/"]',
};
