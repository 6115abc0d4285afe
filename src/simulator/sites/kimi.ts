import { CITATION } from '../citations.ts';
import { escape, katex, renderAnswer, type AnswerMarkup } from './markup.ts';
import type { ControlsView, SiteSkin, TurnView } from './skin.ts';
import { kimiConnect } from './wires/kimi.ts';

/** An icon. Kimi's controls are boxes around one, with no role and no label. */
const icon = (name: string): string => `<svg class="iconify" role="img" name="${name}" width="24" height="24"></svg>`;
const iconButton = (name: string, attributes = '', more = ''): string =>
  `<div class="icon-button ${more}" ${attributes}>${icon(name)}</div>`;

const markup: AnswerMarkup = {
  inlineCode: (code) => `<code>${code}</code>`,
  codeBlock: (language, code) =>
    `<div class="segment-code"><div class="segment-code-header"><span class="segment-code-lang">${language.toUpperCase()}</span><div>${icon('Copy')}<span>Copy</span></div></div>` +
    `<div class="segment-code-content"><pre><code class="language-${language}">${code}</code></pre></div></div>`,
  formula: katex,
  citation: (url, name) => `<a class="pua-ref-cite-tag" href="${url}" data-site-name="${name}"></a>`,
};

const text = (source: string, more = ''): string =>
  `<div class="markdown-container ${more}"><div class="markdown">${renderAnswer(source, markup).replaceAll('<p>', '<div class="paragraph">').replaceAll('</p>', '</div>')}</div></div>`;

function turn({ prompt, cards, reply, isOver }: TurnView): string[] {
  const item = (role: string, content: string, after: string): string =>
    `<div class="chat-content-item chat-content-item-${role}"><div class="segment segment-${role}"><div class="segment-container"><div class="segment-content">
     <div class="segment-content-box">${content}</div>${after}</div></div></div></div>`;
  const files = cards.map(({ name }) => `<div class="file-card-info-name">${escape(name.replace(/\.\w+$/, ''))}</div>`);
  const asked = `<div class="attachment-list">${files.join('')}</div><div class="user-content" style="white-space: pre-wrap">${escape(prompt)}</div>`;
  // Reasoning has the classes of an answer, and both are in one flow.
  const thoughts = reply.notes.map(
    (note) =>
      `<div class="toolcall-container thinking-container"><button class="process-flow__header" aria-expanded="${!isOver}">Thinking ${isOver ? 'complete' : 'process'}</button>
       <div ${isOver ? 'hidden' : ''}>${text(note, 'toolcall-content-text')}</div></div>`,
  );
  // A horizontal rule in a scripted answer stands for a search in the middle of it.
  const search = '<div class="toolcall-container toolcall-web_search"><div>Search（10 results）</div></div>';
  const parts = reply.text.split('\n\n---\n\n').filter(Boolean);
  const entries = parts.map((part) => `<div class="process-flow__entry is-body-text">${text(part)}</div>`);
  const flow = `<div class="process-flow" ${isOver ? 'data-process-phase="completed"' : ''}>${thoughts.join('')}${entries.join(search)}</div>`;
  const actions = `<div class="segment-assistant-actions"><div class="segment-assistant-actions-content">${iconButton('Copy', 'data-sim="copy"')}${['Refresh', 'Share_a', 'Like', 'Dislike'].map((name) => iconButton(name)).join('')}</div></div>`;
  return [
    item('user', asked, `<div class="segment-user-actions">${iconButton('Copy')}</div>`),
    item('assistant', flow + (reply.error ? `<div>${escape(reply.error)}</div>` : ''), isOver ? actions : ''),
  ];
}

function menu({ menu: open, model }: ControlsView): string {
  // The file input exists only while the toolkit menu is open.
  if (open === 'toolkit')
    return '<div class="toolkit-popover"><label class="toolkit-item">Add files &amp; images<input class="hidden" type="file" multiple></label><div class="toolkit-item">Web Search</div></div>';
  const row = (name: string): string =>
    `<button class="model-item ${name === model ? 'checked' : ''}" data-sim="model:${name}"><div>${name}</div><div>For every day</div></button>`;
  return `<div>${['Instant', 'K3', 'K3 Swarm'].map(row).join('')}</div>`;
}

export const kimi: SiteSkin = {
  name: 'kimi',
  title: 'Kimi',
  hosts: ['www.kimi.com', 'www.kimi.ai'],
  loginUrl: 'https://www.kimi.com/login',
  // Kimi never leaves the app to sign somebody in.
  staysForGuests: true,
  newChatPath: '/',
  mintId: () => crypto.randomUUID(),
  pathOf: (id) => `/chat/${id}?chat_enter_method=history`,
  // Without the query, no message is drawn.
  idAt: ({ pathname, search }) => (search.includes('=history') ? /^\/chat\/(.+)/.exec(pathname)?.[1] : undefined),
  addressAt: 'reply',
  wires: [kimiConnect],
  sendPath: '/apiv2/kimi.gateway.chat.v1.ChatService/Chat',
  sendsAs: 'json',
  editor: { kind: 'lexical', attributes: { class: 'chat-input-editor', role: 'textbox' }, longestPaste: 1500 },
  main: `<nav><div data-testid="sidebar-user-menu-trigger">Someone</div><div data-sim="recent"></div></nav>
    <main class="chat-detail-content"><div class="chat-content-list thread" data-sim="thread"></div>
    <div class="chat-editor composer"><div class="chat-editor-attachment-area" data-sim="chips"></div><div data-sim="editor"></div>
    <div data-sim="controls"></div><div data-sim="primary"></div></div></main><div data-sim="menu"></div><div data-sim="notice"></div>`,
  guest: '<div><div>Log in</div></div>',
  limit:
    '<div class="modal-mask backdrop"><div class="modal-container"><div>Tips</div><div>Too many people are chatting with Kimi. Please try again later.</div><button>Got it</button><button>Upgrade</button></div></div>',
  recentLink: (href, title) => `<a href="${href}">${title}</a>`,
  primary: (role) =>
    ({
      idle: `<div class="send-button-container disabled">${icon('Send')}</div>`,
      send: `<div class="send-button-container" data-sim="send">${icon('Send')}</div>`,
      stop: `<div class="send-button-container disabled stop" data-sim="stop">${icon('stop')}</div>`,
    })[role],
  escape: 'nothing',
  turn,
  copied: (markdown) => markdown.replaceAll(CITATION, ''),
  usual: { model: 'Instant', effort: null },
  controls: ({ model }) =>
    `${iconButton('Add', 'data-sim="open:toolkit"', 'toolkit-trigger-btn')}
     <div class="current-model" data-sim="open:models"><div class="model-name"><span class="name">${model}</span>${icon('Down_b')}</div></div>`,
  menu,
  chip: (name, isBusy) =>
    `<div class="file-card-container ${isBusy ? '' : 'normal success'}">${name}<div class="file-card-delete" data-sim="remove">${icon('Close')}</div></div>`,
};
