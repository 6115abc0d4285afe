import { escape, katex, renderAnswer, type AnswerMarkup } from './markup.ts';
import type { ControlsView, SiteSkin, TurnView } from './skin.ts';
import { deepseekEdits } from './wires/deepseek.ts';

const [ARROW, SQUARE, OTHER_ICON] = ['M8.3125 0.98 14 7H2Z', 'M2 4.88V12h12V4.88Z', 'M1 8h14'];

/** A control, which has a role and an icon but no label. */
const control = (kinds: string[], path: string, attributes = ''): string =>
  `<div role="button" tabindex="0" class="ds-button ${kinds.map((kind) => `ds-button--${kind}`).join(' ')}" ${attributes}><svg width="32" height="32" viewBox="0 0 16 16"><path d="${path}"></path></svg></div>`;

const markup: AnswerMarkup = {
  inlineCode: (code) => `<code>${code}</code>`,
  // There is no `code` element, and only the banner names the language.
  codeBlock: (language, code) =>
    `<div class="md-code-block"><div class="md-code-block-banner-wrap"><div class="md-code-block-banner"><span class="d813de27">${language}</span>` +
    `<div role="button">Copy</div><div role="button">Download</div></div></div><pre><span>${code.replaceAll('\n', '</span>\n<span>')}</span></pre></div>`,
  formula: katex,
  citation: (url, name) =>
    `<a href="${url}" target="_blank"><span class="ds-markdown-cite"><span style="opacity: 0">-</span><span>${name}</span></span></a>`,
};

const markdown = (source: string, more = ''): string =>
  `<div class="ds-markdown ${more}">${renderAnswer(source, markup).replaceAll('<p>', '<p class="ds-markdown-paragraph">')}</div>`;

/** The rows of one turn. Nothing but a hashed class tells the two roles apart. */
function turn({ index, prompt, cards, reply, isOver }: TurnView): string[] {
  const item = (offset: number, inside: string): string =>
    `<div data-virtual-list-item-key="${2 * index + offset}">${inside}</div>`;
  const files = cards.map(({ name }) => `<div class="f3a54b52">${escape(name)}</div>`).join('');
  const thoughts = reply.notes.map(
    (note) => `<div><div><span>Thought for 2 seconds</span></div><div class="e1675d8b">${markdown(note)}</div></div>`,
  );
  const icon = (attributes = ''): string => control(['icon'], OTHER_ICON, attributes);
  const goOn = reply.ending === 'max_tokens' ? '<div role="button" class="ds-button">Continue</div>' : '';
  const actions = `<div class="ds-flex" style="display: flex">${icon('data-sim="copy"')}${icon().repeat(3)}${icon('aria-label="Read aloud"')}${icon()}${goOn}</div>`;
  return [
    item(
      1,
      `${files}<div class="d29f3d7d ds-message _63c77b1"><div class="fbb737a4" style="white-space: pre-wrap">${escape(prompt)}</div></div>`,
    ),
    item(
      2,
      `<div class="ds-message _63c77b1">${thoughts.join('')}${reply.text && markdown(reply.text, 'ds-assistant-message-main-content')}</div>
       ${reply.error ? `<div>${escape(reply.error)}</div>` : ''}${isOver ? actions : ''}`,
    ),
  ];
}

function controls({ model, effort, tool }: ControlsView): string {
  const mode = (type: string, label: string): string =>
    `<div role="radio" data-model-type="${type}" aria-checked="${label === model}" data-sim="model:${label}">${label}</div>`;
  const toggle = (kind: string, label: string, isOn: boolean): string =>
    `<div role="button" tabindex="0" class="ds-toggle-button ${isOn ? 'ds-toggle-button--selected' : ''}" aria-pressed="${isOn}" data-sim="${kind}:${label}"><span>${label}</span></div>`;
  return `<div role="radiogroup">${mode('default', 'Instant')}${mode('expert', 'Expert')}${mode('vision', 'Vision')}</div>
    ${toggle('effort', 'DeepThink', !!effort)}${toggle('tool', 'Search', !!tool)}`;
}

export const deepseek: SiteSkin = {
  name: 'deepseek',
  title: 'DeepSeek',
  hosts: ['chat.deepseek.com'],
  loginUrl: 'https://chat.deepseek.com/sign_in',
  newChatPath: '/',
  mintId: () => crypto.randomUUID(),
  pathOf: (id) => `/a/chat/s/${id}`,
  idAt: ({ pathname }) => /^\/a\/chat\/s\/(.+)/.exec(pathname)?.[1],
  addressAt: 'reply',
  wires: [deepseekEdits],
  sendPath: '/api/said',
  sendsAs: 'json',
  editor: { kind: 'textarea', attributes: { name: 'search', placeholder: 'Message DeepSeek' } },
  isVirtual: true,
  main: `<nav><img src="data:,user-avatar" alt=""><div data-sim="recent"></div></nav>
    <main><div class="ds-virtual-list" style="display: contents"><div class="ds-virtual-list-items" style="display: contents">
    <div class="ds-virtual-list-visible-items thread" data-sim="thread"></div></div></div><div data-sim="notice"></div>
    <div class="composer"><div data-sim="chips"></div><div data-sim="editor"></div><div data-sim="controls"></div>
    ${control(['capsule'], OTHER_ICON)}<input class="hidden" type="file" multiple><div data-sim="primary"></div></div></main><div data-sim="menu"></div>`,
  guest: '',
  limit: '<div>Messages too frequent. Try again later.</div>',
  recentLink: (href, title) => `<a href="${href}">${title}</a>`,
  // One element, of which only the icon tells Send from Stop.
  primary: (role) =>
    ({
      idle: control(['primary', 'circle', 'disabled'], ARROW),
      send: control(['primary', 'circle'], ARROW, 'data-sim="send"'),
      stop: control(['primary', 'circle'], SQUARE, 'data-sim="stop"'),
    })[role],
  turn,
  usual: { model: 'Instant', effort: null },
  togglesEffort: true,
  keepsTool: true,
  controls,
  menu: () => '',
  chip: (name, isBusy) =>
    `<div aria-busy="${isBusy}">${name}${control(['icon'], OTHER_ICON, 'data-sim="remove"')}</div>`,
};
