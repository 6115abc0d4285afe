import { button, escape, katex, renderAnswer, type AnswerMarkup } from './markup.ts';
import type { ControlsView, SiteSkin, TurnView } from './skin.ts';
import { perplexityBlocks } from './wires/perplexity.ts';

const icon = (name: string): string => `<svg width="8" height="8"><use xlink:href="#pplx-icon-${name}"></use></svg>`;

const markup: AnswerMarkup = {
  inlineCode: (code) => `<code>${code}</code>`,
  // The label is inside the `pre`, and the code has no class.
  codeBlock: (language, code) =>
    `<pre class="not-prose"><div class="codeWrapper">${button('Copy code', 'data-testid="copy-code-button"')}<div data-testid="code-language-indicator">${language}</div><code>${code}</code></div></pre>`,
  formula: katex,
  // A citation holds no link.
  citation: (url, name) =>
    `<span class="citation-nbsp"></span><span class="citation" data-pplx-citation data-pplx-citation-url="${url}"><span>${name}</span><span>+2</span></span>\u200B`,
};

/** An answer's markup. Each table has a second header, which stays in view, and cells with "prose" in their class. */
const prose = (source: string, attributes: string): string =>
  `<div ${attributes}>${renderAnswer(source, markup)
    .replaceAll('<td>', '<td class="prose-cell">')
    .replaceAll(/<table>\s*(<thead>[^]*?<\/thead>)/g, '<table aria-hidden="true">$1</table>$&')}</div>`;

function turn({ prompt, cards, reply, isOver }: TurnView): string[] {
  const files = cards.map(({ name }) => `<div>${escape(name)}</div>`).join('');
  const asked = `<div data-workflow-entry>${files}<div class="group/user-bubble"><div data-message-bubble="right">
    <div class="folded" data-renderer="lm" style="white-space: pre-wrap">${escape(prompt)}</div></div>
    <span>1:43 PM</span>${button('Edit query')}${button('Copy query')}</div></div>`;
  const steps = `<button type="button" aria-expanded="false"><span>${isOver ? 'Finished' : 'Working'}</span><span>${reply.notes.length} steps</span></button>`;
  const report = reply.research?.report
    ? `<div class="bg-raised rounded-lg">${button('Copy contents')}${prose(reply.research.report, 'class="prose max-w-none"')}</div>`
    : '';
  const text = `<div data-workflow-final-text class="group/final-text"><div>${prose(reply.text, 'class="prose" data-renderer="lm"')}</div></div>`;
  const labels = ['Share', 'Download', 'Rewrite Session', 'Helpful', 'Not helpful', 'More actions'];
  const footer = `<div>${button('Copy', 'data-sim="copy"')}${labels.map((label) => button(label)).join('')}<button type="button">10 sources</button></div>`;
  return [asked, `<div>${steps}${report}${reply.text && text}${isOver ? footer : ''}</div>`];
}

function menu({ menu: open, model, effort, tool }: ControlsView): string {
  const radio = (action: string, name: string, isChecked: boolean): string =>
    `<div role="menuitemradio" aria-checked="${isChecked}" data-sim="${action}"><div>${name}</div><div>About ${name}</div></div>`;
  const mode = (name: string): string =>
    radio(`tool:${name === 'Search' ? '' : name}`, name, name === (tool ?? 'Search'));
  if (open === 'modes')
    return `<div role="menu">${['Search', 'Deep research', 'Model council', 'Learn step by step'].map(mode).join('')}</div>`;
  const thinking = `<div role="menuitemcheckbox" aria-checked="${!!effort}" data-sim="effort:Thinking"><div>Thinking</div><button role="switch" aria-checked="${!!effort}"></button></div>`;
  const offer = (name: string): string =>
    radio(`model:${name}`, name, name === model) + (name === model ? thinking : '');
  const locked = `<div role="menuitem"><div>Claude Opus 4.8</div><div>Max</div>${icon('lock')}</div>`;
  return `<div role="menu">${['Best', 'Sonar 2', 'GPT-5.6 Terra', 'Claude Sonnet 5'].map(offer).join('')}${locked}</div>`;
}

function controls({ model, tool }: ControlsView): string {
  const name = model === 'Best' ? 'Model' : model;
  const isComputer = tool === 'Computer';
  return `${button('Add files or tools', 'aria-haspopup="menu"')}
    <button type="button" aria-pressed="${!isComputer}" data-sim="${isComputer ? 'tool:' : 'open:modes'}">${(!isComputer && tool) || 'Search'}</button>
    <button type="button" aria-pressed="${isComputer}" data-sim="tool:Computer">Computer</button>
    <button type="button" aria-haspopup="menu" aria-label="${name}" data-sim="open:models">${name}</button>${button('Dictation')}`;
}

export const perplexity: SiteSkin = {
  name: 'perplexity',
  title: 'Perplexity',
  hosts: ['www.perplexity.ai'],
  loginUrl: 'https://www.perplexity.ai/auth',
  staysForGuests: true,
  newChatPath: '/',
  mintId: () => crypto.randomUUID(),
  pathOf: (id) => `/search/${id}`,
  idAt: ({ pathname }) => /^\/search\/(.+)/.exec(pathname)?.[1],
  addressAt: 'reply',
  provisionalPath: (id) => `/search/new/${id}`,
  wires: [perplexityBlocks],
  sendPath: '/rest/said',
  sendsAs: 'json',
  editor: { kind: 'lexical', attributes: { id: 'ask-input', role: 'textbox', 'aria-placeholder': 'Ask anything' } },
  isVirtual: true,
  main: `<nav><div data-sim="recent"></div></nav>
    <main><header><button type="button">Share</button></header><div class="thread" data-sim="thread"></div>
    <div class="composer" data-ask-input-container="true"><input class="hidden" type="file" multiple><div data-sim="chips"></div><div data-sim="editor"></div>
    <div data-sim="controls"></div><div data-sim="primary"></div></div></main><div data-sim="menu"></div><div data-sim="notice"></div>`,
  guest: `<div>${button('Sign in')}</div>`,
  limit: '<div role="dialog">You have reached your free searches limit.</div>',
  recentLink: (href, title) => `<a href="${href}">${title}</a>`,
  primary: (role) =>
    ({
      idle: button('Use voice mode'),
      send: `<button type="button" aria-label="Submit" data-sim="send">${icon('arrow-right')}</button>`,
      stop: button('Stop response (Esc)', 'data-sim="stop"'),
    })[role],
  escape: 'stops',
  turn,
  usual: { model: 'Best', effort: null },
  togglesEffort: true,
  keepsTool: true,
  controls,
  menu,
  chip: (name, isBusy) => `<div aria-busy="${isBusy}">${name}${button(`Remove ${name}`, 'data-sim="remove"')}</div>`,
};
