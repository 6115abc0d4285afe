import { button, DECOYS, escape, ICON, renderMarkdown, type Markup } from '../../page/html.ts';
import { productMarkup } from './products.ts';
import type { Skin, TurnView } from './skin.ts';

const markup: Markup = {
  inlineCode: (code) => `<code>${code}</code>`,
  codeBlock: (language, code) =>
    `<pre><div class="sticky"><div>${language}</div>${button('Copy')}<button type="button" aria-label="Run code">Run</button></div>` +
    `<div id="code-block-viewer"><div class="cm-content"><span>${code.replaceAll('\n', '</span><br><span>')}</span></div></div></pre>`,
};

const notice = (text: string): string =>
  `<div class="text-token-text-error">${escape(text)}<button type="button" data-testid="regenerate-thread-error-button" data-sim="retry">Retry</button></div>`;

function turn({ index, messageId, prompt, isFolded, model, cards, reply, looksFinished }: TurnView): string {
  const section = (number: number, role: string, id: string, content: string): string =>
    `<div data-turn-id-container="${id}"><section data-testid="conversation-turn-${number}" data-turn="${role}" data-turn-id="${id}">${content}</section></div>`;
  const text = `<div class="whitespace-pre-wrap">${escape(prompt)}</div>`;
  const folded = `<div data-testid="collapsible-user-message-content" class="folded">${text}</div><button type="button" data-testid="collapsible-user-message-toggle"><span>Show more</span><span hidden>Show less</span></button>`;
  const user = `<h4 class="sr-only">You said:</h4><div data-message-author-role="user" data-message-id="${messageId}">${cards}${isFolded ? folded : text}</div>
    <div role="group" aria-label="Your message actions">${button('Copy message', 'data-testid="copy-turn-action-button" data-sim="copy-prompt"')}${button('Edit message')}</div>`;

  const notes = reply.notes.map((note) => `<div class="markdown">${renderMarkdown(note, markup)}</div>`).join('');
  const thinking = looksFinished || reply.text ? '' : '<span class="loading-shimmer">Thinking</span>';
  const body = reply.text
    ? `<div class="markdown prose ${looksFinished ? '' : 'streaming-animation'}">${renderMarkdown(reply.text, markup)}</div>`
    : '';
  const actions = `<div role="group" aria-label="Response actions">${button('Copy response', 'data-testid="copy-turn-action-button" data-sim="copy"')}
    ${button('Good response', 'data-testid="good-response-turn-action-button"')}${button('Bad response', 'data-testid="bad-response-turn-action-button"')}${button('Share')}${button('Previous response', 'disabled')}</div>`;
  const assistant = `<h4 class="sr-only">ChatGPT said:</h4><div data-message-author-role="assistant" data-message-id="${reply.messageId}" data-message-model-slug="${model}">
    ${notes || thinking ? `<div data-streaming-response-status>${thinking}${notes}</div>` : ''}${reply.error ? notice(reply.error) : body}</div>${looksFinished && !reply.error ? actions : ''}`;
  const products = productMarkup('classic', messageId, reply);
  // A turn with only an image or a widget has no message and no action bar.
  const isBare = products && !reply.text && looksFinished;
  return (
    section(2 * index + 1, 'user', messageId, user) +
    section(2 * index + 2, 'assistant', `request-WEB:${messageId}-0`, products + (isBare ? '' : assistant))
  );
}

export const classic: Skin = {
  main: `<main id="main"><div id="thread" class="thread" data-scroll-root data-sim="thread"></div><div id="thread-bottom-container">
    <form data-type="unified-composer" data-sim="form"><input id="upload-files" class="hidden" multiple type="file">
    ${button('Add files and more', 'id="composer-plus-btn" data-testid="composer-plus-btn"')}
    <textarea name="prompt-textarea" aria-label="Chat with ChatGPT" style="display:none"></textarea><div data-sim="editor"></div>
    ${DECOYS}<button data-sim="primary">${ICON}</button></form></div></main>`,
  editorAttributes: { id: 'prompt-textarea', 'aria-label': 'Chat with ChatGPT' },
  primary: {
    voice: { type: 'button', 'aria-label': 'Start Voice' },
    send: { type: 'submit', id: 'composer-submit-button', 'data-testid': 'send-button', 'aria-label': 'Send prompt' },
    stop: {
      type: 'button',
      id: 'composer-submit-button',
      'data-testid': 'stop-button',
      'aria-label': 'Stop answering',
    },
  },
  turn,
  notice,
};
