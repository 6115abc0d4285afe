import { button, escape, images, katex, renderAnswer, type AnswerMarkup } from './markup.ts';
import type { ControlsView, SiteSkin, TurnView } from './skin.ts';
import { claudeCompletion } from './wires/claude-completion.ts';
import { claudeTimeline } from './wires/claude-timeline.ts';

const markup: AnswerMarkup = {
  inlineCode: (code) => `<code>${code}</code>`,
  codeBlock: (language, code) =>
    `<div role="group" aria-label="${language} code" data-not-prose>${button('Copy to clipboard')}<div>${language}</div><pre class="code-block__code"><code class="language-${language}">${code}</code></pre></div>`,
  formula: katex,
  citation: (url, name) => `<span data-not-prose><a href="${url}" target="_blank">${name}</a></span>`,
};

const prose = (text: string): string => `<div data-cds="Prose">${renderAnswer(text, markup)}</div>`;
const status = (inside: string): string =>
  `<div data-cds="TurnStatus" data-testid="TurnStatus" data-state="done"><button type="button" aria-expanded="true">Thought process</button>${inside}</div>`;
const thumbnail = (inside: string): string => `<div data-testid="file-thumbnail">${inside}</div>`;
const alert = (text: string): string => `<div role="alert">${escape(text)}</div>`;

/** An answer's markup. A tool's row splits it at its first heading. */
function body(text: string): string {
  const at = text.indexOf('\n\n## ');
  return at < 0 ? prose(text) : prose(text.slice(0, at)) + status('') + prose(text.slice(at));
}

function turn({ index, id, prompt, cards, reply, isOver }: TurnView): string[] {
  const row = (offset: number, role: string, inside: string): string =>
    `<div data-testid="transcript-row" data-index="${2 * index + offset}" data-perf-row="${role}"><div role="article" aria-posinset="${2 * index + offset + 1}">${inside}</div></div>`;
  const copy = button('Copy', 'data-testid="action-bar-copy"');
  const paragraphs = prompt.split('\n\n').map((text) => `<p class="whitespace-pre-wrap">${escape(text)}</p>`);
  const streaming = isOver || reply.text ? `data-is-streaming="${!isOver}"` : '';
  return [
    row(
      0,
      'human',
      `<h2 class="sr-only">You said: ${escape(prompt.slice(0, 160))}</h2>
       <div data-cds="MessageAttachments">${cards.map(({ name }) => thumbnail(escape(name))).join('')}</div>
       <div data-cds="UserMessage"><div data-testid="user-message">${paragraphs.join('')}</div></div>
       <div data-testid="failed-send-status-region"></div><div data-cds="MessageActions">${copy}</div>`,
    ),
    row(
      1,
      'assistant',
      `<div data-testid="assistant-message" data-cds="AssistantMessage" data-turn-key="${id}" ${streaming}>
       <h2 class="sr-only">Claude responded: ${escape(reply.text.slice(0, 160))}</h2>
       ${reply.notes.map((note) => status(prose(note))).join('')}${reply.text && body(reply.text)}${images(reply.images)}</div>
       ${reply.error ? alert(reply.error) : ''}${reply.ending === 'max_tokens' ? '<button type="button">Continue</button>' : ''}
       ${isOver ? `<div data-cds="MessageActions" data-deferred>${button('Show message actions for Claude', 'class="sr-only"')}</div>` : ''}`,
    ),
  ];
}

const radio = (action: string, label: string, isChecked: boolean, more = ''): string =>
  `<div role="menuitemradio" aria-checked="${isChecked}" data-sim="${action}"><div>${label}</div><div>${more}</div></div>`;

function menu({ menu: open, model, effort }: ControlsView): string {
  const row = (label: string, more: string): string => radio(`model:${label}`, label, label === model, more);
  const door = (name: string, label: string): string =>
    `<div role="menuitem" aria-haspopup="menu" data-sim="open:${name}">${label}</div>`;
  const submenus: Record<string, string> = {
    efforts: ['Low', 'Medium', 'High', 'Extra', 'Max']
      .map((label) =>
        radio(`effort:${label}`, label === 'High' ? 'High <span>Default</span>' : label, label === effort),
      )
      .join(''),
    more: row('Opus 4.7', '') + radio('none', 'Fable 5', false, '<button type="button">Upgrade</button>'),
  };
  const main =
    row('Opus 5', 'For complex tasks') +
    row('Sonnet 5', 'Most efficient for everyday tasks') +
    row('Haiku 4.5', 'Fastest for quick answers') +
    door('efforts', 'Effort') +
    door('more', 'More models');
  return [main, submenus[open!]].map((rows) => (rows ? `<div role="menu">${rows}</div>` : '')).join('');
}

export const claude: SiteSkin = {
  name: 'claude',
  title: 'Claude',
  hosts: ['claude.ai'],
  loginUrl: 'https://claude.ai/login?returnTo=%2Fnew',
  newChatPath: '/new',
  mintId: () => crypto.randomUUID(),
  pathOf: (id) => `/chat/${id}`,
  idAt: ({ pathname }) => /^\/chat\/(.+)/.exec(pathname)?.[1],
  addressAt: 'click',
  wires: [claudeTimeline, claudeCompletion],
  sendPath: '/api/chat/completion',
  sendsAs: 'json',
  editor: {
    kind: 'tiptap',
    attributes: { 'data-testid': 'chat-input', role: 'textbox', 'aria-label': 'Write your prompt to Claude' },
    longestPaste: 2500,
  },
  isVirtual: true,
  // The side panel has an answer's classes, and comes after every turn.
  main: `<nav><button data-testid="user-menu-button">someone@example.com</button><div data-sim="recent"></div></nav>
    <main data-testid="chat-column"><div class="thread" role="feed" aria-label="Chat messages" data-sim="thread"></div>
    <div data-chat-input-container="true"><div data-sim="notice"></div><fieldset class="composer"><div data-sim="chips"></div>
    <input class="hidden" type="file" data-testid="file-upload" multiple>${button('Add files, connectors, and more')}
    <div data-sim="editor"></div><div data-sim="controls"></div><div data-sim="primary"></div></fieldset></div>
    <div data-disclaimer="true">Claude can make mistakes.</div></main>
    <aside data-skill-file-viewer="true"><div class="font-claude-response"><div class="standard-markdown"><p>A file</p></div></div></aside>
    <div data-sim="menu"></div>`,
  guest: '',
  limit: '<div role="alert">You are out of free messages until 8:30 PM <a href="/upgrade">Upgrade</a></div>',
  recentLink: (href, title) => `<a href="${href}">${title}</a>`,
  primary: (role) =>
    ({
      idle: button('Use voice mode'),
      send: button('Send message', 'data-testid="chat-input-send" data-sim="send"'),
      stop: button('Stop response', 'data-testid="chat-input-stop" data-sim="stop"'),
    })[role],
  turn,
  usual: { model: 'Sonnet 5', effort: 'High' },
  controls: ({ model, effort }) =>
    `<button type="button" data-testid="model-selector-dropdown" aria-haspopup="menu" aria-label="Model: ${model} ${effort}" data-sim="open:models"><span>${model}</span> <span>${effort}</span></button>`,
  menu,
  chip: (name, isBusy) =>
    thumbnail(`${name}${isBusy ? '<span role="progressbar"></span>' : ''}${button('Remove', 'data-sim="remove"')}`),
};
