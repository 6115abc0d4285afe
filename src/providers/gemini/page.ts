import type { NoticeRule } from '../../browser/injected/chat/types.ts';
import type { KnownLayout, Site } from '../site.ts';

/** Finds a control by its icon, which unlike its label is the same in every language. */
const withIcon = (name: string): string => `:has(mat-icon[fonticon="${name}"])`;
const stop = `input-area-v2 button:is([aria-label="Stop response"], ${withIcon('stop')})`;

const layout: KnownLayout = {
  name: 'angular',
  marker: 'rich-textarea, user-query, model-response',
  // The editor's sibling, `.ql-clipboard`, is editable too.
  composer: 'rich-textarea .ql-editor[contenteditable="true"]',
  paste: 'none',
  send: `input-area-v2 button:is([aria-label="Send message"], ${withIcon('arrow_upward')}, .send-button.submit):not(${stop})`,
  stop,
  userText: 'user-query .query-text, user-query-content:not(:has(.query-text))',
  answer: 'model-response message-content .markdown:not(model-thoughts *, thinking-overlay *)',
  finished: '.response-footer.complete, message-actions',
  copy: 'message-actions :is(copy-button button, button[data-test-id="copy-button"])',
  activity: 'pending-response, model-response [aria-busy="true"]',
  holdingText: '^\\s*I.m on it|Generating your response|check back later|Responses with Deep Think can take some time',
  furniture: '.table-footer, hallucination-disclaimer, generated-image',
  card: 'generated-file, immersive-entry-chip, deep-research-confirmation-widget',
  citation: 'source-inline-chip, source-footnote, sources-carousel-inline:not(:has(source-inline-chip))',
  codeBlock: 'code-block',
  codeText: 'code[data-test-id="code-content"], pre > code',
  codeHeader: '.code-block-decoration > span',
};

const signs: NoticeRule[] = [
  // The path is needed, since a signed-in page links to the same host.
  { code: 'signed_out', scope: 'page', selector: 'a[href*="accounts.google.com/ServiceLogin"]' },
  { code: 'signed_out', scope: 'page', selector: 'a, button', text: '^Sign in$' },
  {
    code: 'provider_error',
    scope: 'turn',
    selector: '[role="alert"], [role="status"], [aria-live]',
    text: '^Something went wrong \\(\\d+\\)',
  },
  {
    code: 'provider_error',
    scope: 'answer',
    selector: '*',
    text: '^(I.m having a hard time fulfilling your request|I encountered an error doing what you asked)',
  },
];

export const page: Site['page'] = {
  layouts: [layout],
  signs,
  private: 'nav, [role="navigation"], a[aria-label^="Google Account"], a[href*="/SignOutOptions"]',
  picker: {
    trigger: 'button[data-test-id="bard-mode-menu-button"]',
    menu: '.cdk-overlay-pane:has([data-test-id^="bard-mode-option-"])',
    row: '[data-test-id^="bard-mode-option-"], [role="menuitemradio"], [role="menuitem"]',
    locked: '[aria-disabled="true"], mat-icon[fonticon="lock"]',
    efforts: { standard: [], extended: ['Extended thinking', 'thinking'], 'deep-think': [] },
    plainEffort: 'standard',
    limits: [
      { text: 'reached your Pro model limit', of: '\\bPro\\b' },
      { text: 'reached your (Thinking model limit|limit for thinking models)', of: 'Extended|Think' },
    ],
  },
  files: {
    form: 'input-area-v2',
    chip: 'uploader-file-preview',
    remove: 'button[aria-label^="Remove file"]',
    busy: 'uploader-file-preview :is(mat-spinner, .gem-attachment-loading-container)',
    message: 'user-query',
    card: '[data-test-id="uploaded-file"], img[data-test-id="uploaded-img"]',
  },
  modes: {
    plus: `input-area-v2 button:is([aria-label="Upload & tools"], ${withIcon('plus')})`,
    chip: '[data-test-id="deselect-drawer-item-gem-button"]',
    image: 'generated-image single-image img',
  },
};
