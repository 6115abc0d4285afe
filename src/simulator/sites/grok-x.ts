import { button, escape, katex, renderAnswer, type AnswerMarkup } from './markup.ts';
import type { SiteSkin, TurnView } from './skin.ts';
import { grokOnXLines } from './wires/grok-x.ts';

const markup: AnswerMarkup = {
  inlineCode: (code) => `<code>${code}</code>`,
  codeBlock: (language, code) => `<pre><code class="language-${language}">${code}</code></pre>`,
  formula: katex,
  citation: (url, name) => `<a data-testid="grok_citation_web_result" href="${url}">${name}</a>`,
};

/** The rows of one turn. Nothing marks a row, or says whose it is. */
function turn({ prompt, reply, isOver, isNewest }: TurnView): string[] {
  const thoughts = reply.notes.map(
    (note) => `<button type="button" aria-expanded="false">Thoughts</button><div hidden>${escape(note)}</div>`,
  );
  const labels = ['Share', 'Like', 'Dislike', ...(isNewest ? ['Regenerate'] : [])];
  const actions = `<div>${button('Copy text', 'data-sim="copy"')}${labels.map((label) => button(label)).join('')}</div>`;
  const suggestions =
    '<div><button type="button">Explain the details</button><button type="button">Think Harder</button></div>';
  return [
    `<div><div><span style="white-space: pre-wrap">${escape(prompt)}</span></div></div>`,
    `<div><div>${thoughts.join('')}<div>${renderAnswer(reply.text, markup)}</div>
     ${reply.error ? `<div role="alert">${escape(reply.error)}</div>` : ''}${isOver ? actions : ''}</div>${isOver && isNewest ? suggestions : ''}</div>`,
  ];
}

export const grokOnX: SiteSkin = {
  name: 'grok-x',
  title: 'Grok / X',
  hosts: ['x.com'],
  loginUrl: 'https://x.com/i/flow/login',
  newChatPath: '/i/grok',
  mintId: () => String(crypto.getRandomValues(new BigUint64Array(1))[0]),
  pathOf: (id) => `/i/grok?conversation=${id}`,
  idAt: ({ searchParams }) => searchParams.get('conversation') ?? undefined,
  addressAt: 'reply',
  wires: [grokOnXLines],
  sendPath: '/said',
  sendsAs: 'json',
  editor: { kind: 'textarea', attributes: { placeholder: 'Ask Grok (AI agent)' } },
  main: `<nav><div data-sim="recent"></div></nav>
    <main><div class="thread" data-sim="thread"></div><div data-sim="notice"></div>
    <div class="composer"><input class="hidden" type="file"><div data-sim="chips"></div><div data-sim="editor"></div>
    <textarea placeholder="Ask anything" hidden></textarea><div data-sim="controls"></div><div data-sim="primary"></div></div></main><div data-sim="menu"></div>`,
  guest: '<a data-testid="loginButton" href="/login">Log in</a>',
  // The words of the real notice are not known.
  limit: '<div>Not now.</div>',
  recentLink: (href, title) => `<a href="${href}">${title}</a>`,
  primary: (role) =>
    ({ idle: '', send: button('Grok something', 'data-sim="send"'), stop: button('Stop', 'data-sim="stop"') })[role],
  turn,
  usual: { model: 'Auto', effort: null },
  keepsTool: true,
  controls: ({ model, tool }) =>
    `<button type="button" aria-pressed="${!!tool}" data-sim="tool:DeepSearch">DeepSearch</button><button type="button" data-sim="open:models">${model}</button>`,
  menu: () =>
    `<div role="menu">${['Auto', 'Fast', 'Expert', 'Grok 4.20 Beta'].map((name) => `<div role="menuitem" data-sim="model:${name}">${name}</div>`).join('')}</div>`,
  chip: (name) => `<div>${name}</div>`,
};
