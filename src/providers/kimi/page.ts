import type { NoticeRule } from '../../browser/injected/chat/types.ts';
import { textOutside } from '../selectors.ts';
import type { KnownLayout, Site } from '../site.ts';

const reasoning = '.toolcall-container, .thinking-container, .toolcall-content-text';

const layout: KnownLayout = {
  name: 'vue',
  composer: '.chat-editor .chat-input-editor[contenteditable="true"]',
  paste: 'text',
  // A paste of more than 1,500 characters becomes an attachment.
  pasteChars: 1000,
  // One element is both Send and Stop, and stays `disabled` while it is Stop.
  send: '.send-button-container:not(.disabled, .stop, .is-generating)',
  stop: '.send-button-container:is(.stop, .is-generating)',
  userText: '.segment-user .user-content',
  // Reasoning has the same classes as the answer, and a tool call may cut the answer in two.
  answer: `.segment-assistant .markdown-container > .markdown:not(:is(${reasoning}) *)`,
  joinsAnswer: true,
  copy: '.segment-assistant-actions .icon-button:has(svg[name="Copy"])',
  furniture: 'button, .ref-action',
  card: '.okc-cards-container',
  citation: 'a.pua-ref-cite-tag',
  codeBlock: '.segment-code',
  codeText: 'pre > code',
  codeHeader: '.segment-code-lang',
};

const anyText = textOutside(`.markdown, .user-content, ${reasoning}`);
const besideTurns = textOutside('.chat-content-item');
const BUSY = '^System is currently busy';
export const CONVERSATION_FULL = '^Your conversation with Kimi is getting too long';

const signs: NoticeRule[] = [
  { code: 'signed_out', scope: 'page', selector: besideTurns, text: '^Log ?in$' },
  {
    code: 'rate_limited',
    scope: 'page',
    selector: '.modal-mask .modal-container',
    text: 'Too many people are chatting with Kimi',
  },
  { code: 'rate_limited', scope: 'page', selector: besideTurns, text: BUSY },
  { code: 'conversation_full', scope: 'page', selector: anyText, text: CONVERSATION_FULL },
  ...(['turn', 'answer'] as const).flatMap((scope) => [
    { code: 'rate_limited', scope, selector: anyText, text: BUSY },
    { code: 'conversation_full', scope, selector: anyText, text: CONVERSATION_FULL },
  ]),
];

export const page: Site['page'] = {
  layouts: [layout],
  signs,
  private: 'a[href^="/chat/"], [data-testid="sidebar-user-menu-trigger"], img[src*="avatar.moonshot.cn"]',
  recentLinks: 'a[href^="/chat/"]',
  picker: {
    trigger: '.current-model, [data-testid="model-select-trigger"]',
    menu: ':has(> button.model-item)',
    row: 'button.model-item',
    checked: '.checked',
    closesBy: 'trigger',
  },
  files: {
    form: '.chat-editor',
    opener: '.toolkit-trigger-btn, [data-testid="toolkit-trigger-btn"]',
    input: 'label:is(.toolkit-item, .attachment-button) input[type="file"]',
    chip: '.chat-editor-attachment-area .file-card-container',
    remove: '.file-card-delete',
    busy: '.file-card-container:not(.success)',
    message: '.chat-content-item-user',
    card: '.attachment-list .file-card-info-name',
  },
};
