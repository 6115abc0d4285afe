import { button, escape, images, katex, renderAnswer, type AnswerMarkup } from './markup.ts';
import type { ControlsView, SiteSkin, TurnView } from './skin.ts';
import { grokRest } from './wires/grok-rest.ts';
import { grokSocket } from './wires/grok-socket.ts';

const markup: AnswerMarkup = {
  inlineCode: (code) => `<span class="!font-mono" style="font-family: monospace">${code}</span>`,
  codeBlock: (language, code) =>
    `<div data-testid="code-block"><div><span>${language}</span>${['Collapse', 'Wrap', 'Run', 'Copy'].map((label) => `<button type="button">${label}</button>`).join('')}</div>` +
    `<pre class="shiki"><code><span class="line">${code.replaceAll('\n', '</span>\n<span class="line">')}</span></code></pre></div>`,
  formula: katex,
  citation: (url, name) => `<a class="citation" href="${url}">${name}</a>`,
};

const text = (source: string, attributes = ''): string =>
  `<div class="response-content-markdown markdown" ${attributes}>${renderAnswer(source, markup)}</div>`;

function turn({ id, prompt, cards, reply, isOver, isNewest }: TurnView): string[] {
  const row = (key: string, side: string, content: string): string =>
    `<div data-plane-row="gateway:${key}"><div id="response-${key}" class="group items-${side}">${content}</div></div>`;
  const files = cards.map(({ name }) => `<div><span>${escape(name)}</span></div>`).join('');
  // The prompt is drawn as Markdown too, and its bar has a Copy button of the same name.
  const asked = `<h2 class="sr-only">You</h2>${files}<div class="message-bubble" data-testid="user-message">${text(prompt)}</div>
    <div class="action-buttons">${button('Edit')}${button('Copy')}</div>`;
  const thoughts = reply.notes.map(
    (note) =>
      `<div class="thinking-container"><button type="button" aria-expanded="false">Thought for 4s</button><div hidden>${renderAnswer(note, markup)}</div></div>`,
  );
  const working = `<div data-testid="canvas-working-indicator" ${isOver ? 'data-settled' : ''}></div>`;
  const notice = reply.error ? `<div role="alert"><div>${escape(reply.error)}</div><button>Retry</button></div>` : '';
  const actions = ['Regenerate', 'Read aloud', 'Like', 'Dislike'].map((label) => button(label)).join('');
  const bar = isOver && !reply.error ? `${actions}${button('Copy response', 'data-sim="copy"')}<div>1.2s</div>` : '';
  const answered = `<div class="message-bubble" data-testid="assistant-message">${working}${thoughts.join('')}${reply.text && text(reply.text)}${images(reply.images)}${notice}</div>
    <div class="action-buttons ${isNewest ? 'last-response' : ''}">${bar}</div>
    ${bar && isNewest ? '<div><button type="button">Tell me more about this</button></div>' : ''}`;
  return [row(id, 'end', asked), row(reply.messageId, 'start', answered)];
}

const modes = {
  Auto: 'Chooses Fast or Expert',
  Fast: 'Quick responses · Grok 4.5',
  Expert: 'Thinks hard · Grok 4.5',
  Heavy: 'Team of Experts · Grok 4.5',
};

/** The menu of modes. No row is ticked: only the button says which is chosen. */
const menu = (): string =>
  `<div role="menu">${Object.entries(modes)
    .map(([name, more]) => `<div role="menuitem" data-sim="model:${name}"><div>${name}</div><div>${more}</div></div>`)
    .join('')}</div>`;

export const grok: SiteSkin = {
  name: 'grok',
  title: 'Grok',
  hosts: ['grok.com'],
  loginUrl: 'https://grok.com/sign-in',
  staysForGuests: true,
  newChatPath: '/',
  mintId: () => crypto.randomUUID(),
  pathOf: (id) => `/c/${id}?rid=${crypto.randomUUID()}`,
  idAt: ({ pathname }) => /^\/c\/(.+)/.exec(pathname)?.[1],
  addressAt: 'reply',
  wires: [grokSocket, grokRest],
  sendPath: '/rest/said',
  sendsAs: 'json',
  editor: { kind: 'tiptap', attributes: { 'aria-label': 'Ask Grok anything' } },
  isVirtual: true,
  // Another extension has left a textarea of its own.
  main: `<nav><div data-sim="recent"></div></nav>
    <main><div class="thread" data-testid="chat-transcript-scroller" data-sim="thread"></div><div data-sim="notice"></div>
    <form><input class="hidden" type="file" multiple><ul data-sim="chips"></ul><div class="query-bar" data-sim="editor"></div>
    <div data-sim="controls"></div><div data-sim="primary"></div></form></main><div data-sim="menu"></div><textarea hidden></textarea>`,
  guest: '<div><a href="/sign-in">Sign in</a></div>',
  limit:
    '<div><div>18 hours 49 minutes before limit is gone</div><div>Wait or upgrade to SuperGrok for much higher limits and premium features.</div></div>',
  recentLink: (href, title) => `<a href="${href}">${title}</a>`,
  primary: (role) =>
    ({
      idle: button('Enter voice mode'),
      send: '<button type="submit" aria-label="Submit" data-testid="chat-submit" data-sim="send"></button>',
      stop: '<button type="button" aria-label="Stop model response" data-sim="stop"><svg width="8" height="8"><g id="name=player-stop"></g></svg></button>',
    })[role],
  turn,
  // What the real button gives is not known.
  copied: (markdown) => markdown.replaceAll(/[*#`]/g, ''),
  usual: { model: 'Auto', effort: null },
  controls: ({ model }: ControlsView) =>
    `${button('Attach')}<button type="button" id="model-select-trigger" aria-label="Model select" data-sim="open:models">${model}</button>`,
  menu,
  chip: (name, isBusy) =>
    `<li aria-busy="${isBusy}"><button type="button" aria-label="Open attachment">${name}</button>${button('Remove this attachment', 'data-sim="remove"')}</li>`,
};
