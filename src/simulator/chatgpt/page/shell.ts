import { button, DECOYS, escape, ICON, renderMarkdown, type Markup } from '../../page/html.ts';
import { productMarkup } from './products.ts';
import type { Skin, TurnView } from './skin.ts';

const markup: Markup = {
  inlineCode: (code) => `<span data-markdown-copy="inline-code">${code}</span>`,
  codeBlock: (language, code) =>
    `<div data-code-block="true" data-markdown-copy="code-block"><div data-markdown-copy="exclude">${language || 'Plain text'}${button('Copy')}</div>` +
    `<div data-code-block-source class="whitespace-pre-wrap"><code>${code}</code></div></div>`,
};

const prose = (text: string, attributes = ''): string =>
  `<div dir="auto" data-markdown-text-style="assistant-message" class="MarkdownRoot-rZKhxa" ${attributes}>${renderMarkdown(text, markup)}</div>`;

const notice = (text: string): string =>
  `<aside role="alert">${escape(text)}<button type="button" data-sim="retry">Retry</button></aside>`;

function turn({ index, messageId, conversationId, prompt, isFolded, cards, reply, looksFinished }: TurnView): string {
  const unit = (role: string, ids: string): string =>
    `data-chatgpt-search-unit-key="fallback-turn-${index}:${role}" data-chatgpt-search-message-ids="${ids}"`;
  const isThinking = !looksFinished && !reply.text;
  const activity = isThinking
    ? '<span class="cadencedShimmer-uMTG1d">Thinking<span aria-hidden="true" class="cadencedShimmerSweep-ICUAVH">Thinking</span></span>'
    : '<span>Worked for 2s</span>';
  const answer = `<div ${unit('2:assistant', `${reply.messageId} ${reply.messageId}`)}><h4 class="sr-only" data-conversation-role="assistant">ChatGPT said:</h4>
    <div data-chatgpt-selection-message-id="${reply.messageId}" data-chatgpt-selection-conversation-id="${conversationId}">${prose(reply.text, looksFinished ? '' : 'data-markdown-animated')}</div></div>`;
  const actions = `<div class="turn-action-controls"><span>${button('Copy', 'data-sim="copy"')}</span>${['Rate response', 'Share', 'Regenerate response', 'More actions'].map((label) => button(label)).join('')}${button('Previous response', 'disabled')}</div>`;
  return `<div data-turn-key="${messageId}"><div data-content-search-turn-key="fallback-turn-${index}"><div data-talvt-turn-state="${reply.ending === 'stop' ? 'complete' : 'in_progress'}">
    <h4 class="sr-only">You said:</h4><div ${unit('0:user', messageId)}>${cards}
      <div data-user-message-bubble="true"><div class="whitespace-pre-wrap ${isFolded ? 'folded' : ''}">${escape(prompt)}</div>${isFolded ? '<span>…</span><button type="button">Show more</button>' : ''}</div>
      <div class="turn-action-controls">${button('Copy message', 'data-sim="copy-prompt"')}${button('Share prompt')}</div></div>
    <span hidden data-chatgpt-agent-turn-start></span><div class="group/activity-header">${activity}</div>
    ${reply.notes.map((note) => prose(note, 'data-markdown-text-tone="primary"')).join('')}
    ${productMarkup('shell', messageId, reply)}${reply.text ? answer : ''}${reply.error ? notice(reply.error) : looksFinished ? actions : ''}</div></div></div>`;
}

const primary = { class: 'size-token-button-composer bg-composer-primary' };
const composer = (editor: string, slot: string, attributes = ''): string =>
  `<form data-chatgpt-composer data-composer-placement="thread" ${attributes}><input class="hidden" aria-label="Attach files" multiple type="file">
   ${button('Add files and more', 'data-composer-navigation-target="add-context"')}${editor}${DECOYS}${button('Dictate')}${slot}</form>`;

/** The page that in-app navigation leaves behind: hidden, and first in the document. */
const keptPage = `<main hidden data-app-shell-active-page="false">
  <div data-turn-key="kept"><div data-user-message-bubble="true"><div class="whitespace-pre-wrap">An earlier question</div></div>
  <div data-chatgpt-selection-message-id="kept-answer"><div data-markdown-text-style="assistant-message"><p>An earlier answer</p></div></div></div>
  ${composer('<div class="ProseMirror" contenteditable="true" role="textbox"><p><br></p></div>', `<button type="submit" class="${primary.class}" aria-label="Send"></button>`)}</main>`;

export const shell: Skin = {
  main: `${keptPage}<main data-app-shell-active-page="true"><div class="thread" data-app-action-timeline-scroll data-sim="thread"></div>
    ${composer('<div data-sim="editor"></div>', `<button data-sim="primary">${ICON}</button>`, 'data-sim="form"')}</main>`,
  editorAttributes: { 'aria-label': 'Ask ChatGPT', 'data-composer-markdown': '' },
  primary: {
    voice: { ...primary, type: 'button', 'aria-label': 'Start Voice' },
    send: { ...primary, type: 'submit', 'aria-label': 'Send' },
    stop: { ...primary, type: 'button', 'aria-label': 'Stop' },
  },
  turn,
  notice,
};
