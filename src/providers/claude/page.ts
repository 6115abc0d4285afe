import type { NoticeRule } from '../../browser/injected/chat/types.ts';
import type { KnownLayout, Site } from '../site.ts';

const composer = '[data-testid="chat-input"][contenteditable="true"]';
const userText = '[data-testid="user-message"]';
const frame = ':is([data-testid="assistant-message"], [data-is-streaming])';
const status = ':is([data-cds="TurnStatus"], [data-testid="TurnStatus"])';

/** The side panel has the same classes as an answer, so a block counts only inside a turn's frame. */
const blocks = `${frame} :is([data-cds="Prose"], .standard-markdown, .progressive-markdown):not(${status} *)`;

/** The front ends are rolled out piece by piece, and no hook of one means something else in the other. */
const layout: KnownLayout = {
  name: 'transcript',
  marker: `${composer}, ${userText}, ${frame}`,
  composer,
  // The length at which a paste becomes an attachment is not known.
  pasteChars: 1000,
  send: 'button:is([data-testid="chat-input-send"], [aria-label="Send message" i])',
  stop: ':is([data-testid="chat-input-stop"], button[aria-label="Stop response"])',
  userText,
  answer: blocks,
  joinsAnswer: true,
  // A new frame has no such attribute at all, and the action bar may never be drawn.
  finished: '[data-is-streaming="false"]',
  activity: '[data-is-streaming="true"]',
  furniture: `button, svg, .sr-only, ${status}`,
  card: '[class~="group/artifact-block"]',
  citation: 'a[class~="group/tag"], span[data-not-prose]:has(a)',
  codeBlock: '[role="group"]:has(pre), pre',
  codeText: 'pre code, code',
};

const alert = '[role="alert"]';
const quota = `${alert}, [role="status"], [role="dialog"], [data-chat-input-container] *:not(:has(div, p))`;

const signs: NoticeRule[] = [
  {
    code: 'rate_limited',
    scope: 'page',
    selector: quota,
    text: 'You are out of free messages|You.ve reached your session limit|You hit your limit|Usage limit reached',
  },
  { code: 'rate_limited', scope: 'page', selector: alert, text: 'Due to unexpected capacity constraints' },
  { code: 'conversation_full', scope: 'page', selector: alert, text: 'hit the maximum length for this conversation' },
  { code: 'prompt_rejected', scope: 'page', selector: alert, text: 'will exceed the length limit for this chat' },
  { code: 'prompt_rejected', scope: 'page', selector: alert, text: '^Use caution before running this prompt' },
  { code: 'conversation_full', scope: 'turn', selector: alert, text: 'hit the maximum length for this conversation' },
  { code: 'provider_error', scope: 'turn', selector: alert, text: 'This isn.t working right now' },
  { code: 'answer_cut_off', scope: 'turn', selector: `button:not(${blocks} *)`, text: '^Continue$' },
];

export const page: Site['page'] = {
  layouts: [layout],
  signs,
  private: 'nav, [data-testid="user-menu-button"]',
  recentLinks: 'a[href*="/chat/"]',
  picker: {
    trigger: 'button[data-testid="model-selector-dropdown"]',
    moreModels: '^More models',
    locked: '[aria-disabled="true"], [data-disabled], [role="menuitemradio"] button',
    efforts: { low: [], medium: [], high: ['High Default'], xhigh: ['Extra'], max: [] },
  },
  files: {
    form: `:is([data-chat-input-container], fieldset:not([data-chat-input-container] *)):has(${composer})`,
    input: 'input[type="file"][data-testid="file-upload"]',
    chip: '[data-testid="file-thumbnail"]',
    remove: '[data-testid="file-thumbnail"] button[aria-label^="Remove"]',
    // The files lie outside the text's frame. In the older front end, nothing is known to hold both.
    message: `[data-testid="transcript-row"], :has([data-testid="file-thumbnail"]):not(:has(${frame}))`,
    card: '[data-testid="file-thumbnail"]',
  },
};
