import { escape, images, katex, renderAnswer, type AnswerMarkup } from './markup.ts';
import type { ControlsView, SiteSkin, TurnView } from './skin.ts';
import { aistudioArrays } from './wires/aistudio.ts';

/** A button whose icon is the icon's name, as text. */
export const iconButton = (label: string, icon: string, attributes = ''): string =>
  `<button type="button" aria-label="${label}" ${attributes}><span class="material-symbols-outlined">${icon}</span></button>`;

const markup: AnswerMarkup = {
  inlineCode: (code) => `<span class="inline-code" style="font-family: monospace">${code}</span>`,
  codeBlock: (language, code) =>
    `<ms-code-block><div><span>${language.replace(/^./, (first) => first.toUpperCase())}</span>${iconButton('Download', 'download')}${iconButton('Copy to clipboard', 'content_copy')}</div><pre><code>${code}</code></pre></ms-code-block>`,
  formula: (tex, isBlock) => `<ms-katex>${katex(tex, isBlock)}</ms-katex>`,
  citation: (url, name) => `<a href="${url}">${name}</a>`,
};

/** Markdown as AI Studio draws it, with its own elements nested around and within the ordinary ones. */
export const nodes = (source: string): string =>
  `<ms-cmark-node style="display: block">${renderAnswer(source, markup)
    .replaceAll(/<(?:p|li|[ou]l)(?: start="\d+")?>/g, '$&<ms-cmark-node>')
    .replaceAll(/<\/(?:p|li|[ou]l)>/g, '</ms-cmark-node>$&')}</ms-cmark-node>`;

const chunk = (source: string): string => `<ms-text-chunk>${nodes(source)}</ms-text-chunk>`;

/** The rows of one turn. Each file, and the thinking, is a row of its own. */
function turn({ id, prompt, cards, reply, isOver }: TurnView): string[] {
  const row = (role: 'User' | 'Model', content: string, footer = '', menu = 'none'): string =>
    `<ms-chat-turn id="turn-${id}"><div class="chat-turn-container ${role.toLowerCase()}">
     <div class="actions-container"><ms-chat-turn-options>${iconButton('Open options', 'more_vert', `data-sim="open:${menu}"`)}</ms-chat-turn-options></div>
     <div class="virtual-scroll-container" data-turn-role="${role}"><div class="turn-content"><div class="author-label">${role} 3:46 PM</div>
     <ms-prompt-chunk>${content}</ms-prompt-chunk></div></div>${footer}</div></ms-chat-turn>`;
  const footer = `<div class="turn-footer">${iconButton('Good response', 'thumb_up')}${iconButton('Bad response', 'thumb_down')}<span class="model-run-time-pill">3.7s</span></div>`;
  const error = reply.error
    ? `<ms-callout class="error-callout"><div class="message">${escape(reply.error)}</div></ms-callout>`
    : '';
  const loading = isOver ? '' : '<ms-chat-loading-indicator role="alert"></ms-chat-loading-indicator>';
  const thoughts = (note: string): string =>
    `<ms-thought-chunk><button type="button" aria-expanded="false">Thoughts</button><div hidden>${chunk(note)}</div></ms-thought-chunk>`;
  return [
    ...cards.map(({ name }) => row('User', `<ms-file-chunk><span class="name">${escape(name)}</span></ms-file-chunk>`)),
    row('User', chunk(prompt)),
    ...reply.notes.map((note) => row('Model', thoughts(note))),
    row(
      'Model',
      (reply.text && chunk(reply.text)) + images(reply.images) + error + loading,
      isOver ? footer : '',
      'options',
    ),
  ];
}

const models = [
  'Gemini 3.7 Flash',
  'Gemini 3.1 Pro Preview',
  'Gemini 3 Flash Preview',
  ...Array.from({ length: 12 }, (_, index) => `Gemma ${index + 1}`),
  'Gemini 3.1 Flash Lite Image',
];

function menu({ menu: open, effort }: ControlsView): string {
  const option = (name: string): string =>
    `<mat-option role="option" style="display: block" aria-selected="${name === effort}" data-sim="effort:${name}">${name}</mat-option>`;
  const menus: Record<string, string> = {
    models:
      '<mat-dialog-container role="dialog" style="display: block"><input aria-label="Search"><button type="button">All</button><div class="model-options-container" style="height: 240px; overflow: auto" data-sim="list"></div></mat-dialog-container>',
    efforts: `<div role="listbox">${['Minimal', 'Low', 'Medium', 'High'].map(option).join('')}</div>`,
    media:
      '<div role="menu"><button role="menuitem">Upload a file<input class="hidden" type="file" data-test-upload-file-input></button></div>',
    options: `<div role="menu"><button role="menuitem">Delete</button><button role="menuitem">Copy as text</button><button role="menuitem" data-sim="copy"><span>markdown_copy</span> Copy as Markdown</button></div>`,
  };
  return menus[open!] ?? '<div role="menu"><button role="menuitem">Delete</button></div>';
}

export const aistudio: SiteSkin = {
  name: 'aistudio',
  title: 'Google AI Studio',
  hosts: ['aistudio.google.com'],
  loginUrl: 'https://accounts.google.com/ServiceLogin',
  newChatPath: '/prompts/new_chat',
  mintId: () => crypto.randomUUID().replaceAll('-', ''),
  pathOf: (id) => `/prompts/${id}`,
  idAt: ({ pathname }) => /^\/prompts\/(?!new_chat)(.+)/.exec(pathname)?.[1],
  // A chat is saved once it has been answered.
  addressAt: 'end',
  wires: [aistudioArrays],
  sendPath: '/$rpc/MakerSuiteService/GenerateContent',
  sendsAs: 'json',
  editor: { kind: 'textarea', attributes: { 'aria-label': 'Enter a prompt', placeholder: 'Start typing a prompt' } },
  main: `<nav><div data-sim="recent"></div></nav>
    <main><div class="chat-session-content thread" data-sim="thread"></div><div data-sim="notice"></div>
    <ms-prompt-box class="composer"><div data-sim="chips"></div><div data-sim="editor"></div>
    <ms-add-media-button>${iconButton('Insert images, videos, or files', 'add', 'data-test="selectMediaMenu" data-sim="open:media"')}</ms-add-media-button>
    <ms-run-button data-sim="primary"></ms-run-button></ms-prompt-box></main><aside data-sim="controls"></aside><div data-sim="menu"></div>`,
  guest: '',
  limit: '<mat-snack-bar-container>You’ve reached your rate limit. Please try again later.</mat-snack-bar-container>',
  recentLink: (href, title) => `<a href="${href}">${title}</a>`,
  // One button, whose words change.
  primary: (role) =>
    ({
      idle: '<button type="submit" aria-disabled="true">Run <span>Ctrl</span></button>',
      send: '<button type="submit" data-sim="send">Run <span>Ctrl</span></button>',
      stop: '<button type="button" data-sim="stop">Stop</button>',
    })[role],
  turn,
  copiesByCommand: true,
  usual: { model: 'Gemini 3.7 Flash', effort: 'High' },
  controls: ({ model, effort }) =>
    `<button type="button" class="model-selector-card" data-sim="open:models"><div class="title">${model}</div><div>Our model</div></button>
     <mat-select role="combobox" aria-label="Thinking Level" data-sim="open:efforts">${effort}</mat-select>`,
  menu,
  list: () =>
    models.map(
      (name) =>
        `<button class="content-button" style="height: 60px" data-sim="model:${name}"><div>${name}</div><div>${name.toLowerCase().replaceAll(' ', '-')}</div></button>`,
    ),
  chip: (name, isBusy) =>
    `<div aria-busy="${isBusy}">${name}${iconButton('Remove media', 'close', 'data-sim="remove"')}</div>`,
};
