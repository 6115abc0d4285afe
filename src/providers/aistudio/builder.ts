import type { Products } from '../products.ts';
import { saying } from '../selectors.ts';
import type { Site } from '../site.ts';
import { limits, markup } from './page.ts';

const header = '.turn.output .turn-header';
const errors = 'ms-chat-turn-error, ms-error-callout';

export const builder: Site['page'] = {
  layouts: [
    {
      name: 'builder',
      // The code editor has a textarea too.
      composer:
        'ms-applet-generator-form :is(textarea.prompt-textarea, [contenteditable="plaintext-only"]), ms-code-assistant-chat textarea',
      paste: 'none',
      send: 'button.build-button, ms-code-assistant-chat button.send-button',
      userText: '.turn.input ms-console-turn',
      answer: '.turn.output ms-console-turn',
      joinsAnswer: true,
      finished: saying(header, 'Ran for'),
      activity: saying(header, 'Running for'),
      ...markup,
      furniture: `${markup.furniture}, ms-expandable-turn, .suggestions-container, ms-console-generation-table`,
    },
  ],
  signs: [
    ...limits('.turn'),
    { code: 'provider_error', scope: 'turn', selector: errors },
    { code: 'provider_error', scope: 'turn', selector: header, text: '(Canceled|Failed)' },
  ],
  private: 'nav, a[href^="/apps/"], [aria-label^="Google Account"]',
  recentLinks: 'a[href^="/apps/"]',
  picker: {
    trigger: 'button.model-button',
    menu: 'mat-dialog-container, [role="listbox"]',
    toggle: 'mat-select[role="combobox"]',
    row: 'mat-option',
    checked: '[aria-selected="true"]',
  },
};

/** The clicks that download an app. The older front end needs only the last. */
export const exportSteps: Products['exportSteps'] = [
  ['button[data-test-id="code-editor-toggle"]', ''],
  ['button[aria-label="Export options"]', ''],
  ['[role="menuitem"]', String.raw`Download as \.zip file`],
  ['button[aria-label="Download app"]', ''],
];
