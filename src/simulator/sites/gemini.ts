import { CITATION } from '../citations.ts';
import { escape, renderAnswer, type AnswerMarkup } from './markup.ts';
import type { ControlsView, SiteSkin, TurnView } from './skin.ts';
import { geminiChannel } from './wires/gemini-channel.ts';
import { geminiStreamGenerate } from './wires/gemini-stream-generate.ts';

const iconButton = (label: string, icon: string, attributes = ''): string =>
  `<button type="button" aria-label="${label}" ${attributes}><mat-icon fonticon="${icon}"></mat-icon></button>`;

const markup: AnswerMarkup = {
  inlineCode: (code) => `<code>${code}</code>`,
  codeBlock: (language, code) =>
    `<response-element><code-block><div class="code-block-decoration"><span>${language.replace(/^./, (first) => first.toUpperCase())}</span>${iconButton('Copy code', 'content_copy')}</div><pre><code data-test-id="code-content">${code}\n</code></pre></code-block></response-element>`,
  formula: (tex, isBlock) => `<span class="math-${isBlock ? 'block' : 'inline'}" data-math="${tex}">x</span>`,
  // A citation has the source's name, and no address.
  citation: (_, name) => `<source-inline-chip><button type="button">${name}</button></source-inline-chip>`,
};

function turn({ id, prompt, cards, reply, isOver }: TurnView): string[] {
  const key = id.replaceAll('-', '').slice(0, 16);
  const lines = prompt.split('\n').map((line) => `<p class="query-text-line">${escape(line) || '<br>'}</p>`);
  const files = cards.map(({ name, type }) =>
    type.startsWith('image/')
      ? '<img data-test-id="uploaded-img" alt="" width="40" height="40">'
      : `<div data-test-id="uploaded-file">${escape(name.replace(/\.\w+$/, ''))}</div>`,
  );
  const content = (text: string, attributes = ''): string =>
    `<message-content ${attributes}><div class="markdown markdown-main-panel" aria-busy="${!isOver}">${text}</div></message-content>`;
  const thoughts = reply.notes.map(
    (note) =>
      `<model-thoughts data-test-id="model-thoughts"><button data-test-id="thoughts-header-button">Show thinking</button>${content(renderAnswer(note, markup))}</model-thoughts>`,
  );
  const images = reply.images.map(
    (image, index) =>
      `<generated-image><single-image data-image-attachment-index="${index}"><img class="image loaded" alt="" data-sim="image:${image}"></single-image></generated-image>`,
  );
  const actions = `<message-actions>${iconButton('Good response', 'thumb_up')}${iconButton('Redo', 'refresh')}<copy-button>${iconButton('Copy', 'content_copy', 'data-sim="copy"')}</copy-button></message-actions>`;
  const text = renderAnswer(reply.text, markup).replaceAll(
    /<table>[^]*?<\/table>/g,
    '<table-block>$&<div class="table-footer">Export to Sheets</div></table-block>',
  );
  const hasBegun = isOver || reply.text || thoughts.length + images.length > 0;
  const response = `<model-response><span class="cdk-visually-hidden">Gemini said</span><response-container>${thoughts.join('')}
    <structured-content-container class="model-response-text">${content(text + images.join(''), `id="message-content-id-r_${key}"`)}</structured-content-container>
    ${reply.error ? `<div role="alert">${escape(reply.error)}</div>` : ''}
    <div class="response-footer ${isOver ? 'complete' : ''}"></div>${isOver ? actions : ''}</response-container></model-response>`;
  return [
    `<div class="conversation-container" id="${key}"><user-query><user-query-content><div class="file-preview-container">${files.join('')}</div>
     <div class="query-text"><span class="cdk-visually-hidden">You said</span>${lines.join('')}</div>${iconButton('Copy prompt', 'content_copy')}</user-query-content></user-query>
     ${hasBegun ? response : '<pending-response></pending-response>'}</div>`,
  ];
}

function menu({ menu: open, model, effort, tool }: ControlsView): string {
  const row = (action: string, isChecked: boolean, label: string, more: string, attributes = ''): string =>
    `<div role="menuitemradio" aria-checked="${isChecked}" data-sim="${action}" ${attributes}><div>${label}</div><div>${more}</div></div>`;
  // A test id's ending does not say which model its row is, as on the real site.
  const offer = (ending: string, label: string, more: string): string =>
    row(`model:${label}`, label === model, label, more, `data-test-id="bard-mode-option-${ending}"`);
  const level = (label: string, more: string): string => row(`effort:${label}`, label === effort, label, more);
  const menus: Record<string, string> = {
    models:
      offer('fast', '3.5 Flash-Lite', 'Fastest answers') +
      offer('thinking', '3.8 Flash', 'All-around help') +
      offer('pro', '3.1 Pro', 'Advanced reasoning') +
      row(
        'none',
        false,
        '4 Carbon',
        '<mat-icon fonticon="lock"></mat-icon>',
        'data-test-id="bard-mode-option-carbon"',
      ) +
      level('Extended thinking', 'Complex problem solving') +
      level('Deep Think', 'Max parallel reasoning'),
    tools: `<div role="menuitem" data-test-id="local-images-files-uploader-button">Upload files</div>${['Create image', 'Create video', 'Canvas', 'Deep research'].map((name) => `<div role="menuitemcheckbox" aria-checked="${name === tool}" data-sim="tool:${name}">${name}</div>`).join('')}`,
  };
  return `<div class="backdrop cdk-overlay-backdrop-showing"></div><div class="cdk-overlay-pane"><div role="menu">${menus[open!]}</div></div>`;
}

function controls({ model, effort, tool }: ControlsView): string {
  const label = [model!.replace(/^[\d.]+ /, ''), effort?.replace(' thinking', '')].filter(Boolean).join(' ');
  return `${iconButton('Upload & tools', 'plus', 'data-sim="open:tools"')}
    ${tool ? `<button type="button" data-test-id="deselect-drawer-item-gem-button" data-sim="tool:${tool}">${tool}</button>` : ''}
    <button type="button" data-test-id="bard-mode-menu-button" aria-label="Open mode picker, currently ${label}" data-sim="open:models">${label}</button>`;
}

export const gemini: SiteSkin = {
  name: 'gemini',
  title: 'Google Gemini',
  hosts: ['gemini.google.com'],
  loginUrl: 'https://accounts.google.com/ServiceLogin',
  newChatPath: '/app',
  mintId: () => crypto.randomUUID().replaceAll('-', '').slice(-16),
  pathOf: (id) => `/app/${id}`,
  idAt: ({ pathname }) => /\/app\/(.+)/.exec(pathname)?.[1],
  addressAt: 'reply',
  wires: [geminiChannel('base64'), geminiChannel('json'), geminiStreamGenerate],
  sendPath: '/_/BardFrontendService/StreamGenerate',
  sendsAs: 'form',
  editor: {
    kind: 'quill',
    attributes: { role: 'textbox', 'aria-label': 'Enter a prompt for Gemini', 'data-placeholder': 'Ask Gemini' },
    keepsDraft: true,
  },
  // A page at rest has a progress bar, a link to the accounts host and a quota's disclaimer.
  main: `<nav><div role="progressbar"></div><a aria-label="Google Account: Someone (someone@example.com)" href="https://accounts.google.com/SignOutOptions">S</a><div data-sim="recent"></div></nav>
    <main><div id="chat-history" class="thread" data-sim="thread"></div><div data-sim="notice"></div>
    <input-area-v2 class="composer"><div data-sim="chips"></div><rich-textarea data-sim="editor"></rich-textarea>
    <div data-sim="controls"></div><div class="send-button" data-sim="primary"></div></input-area-v2>
    <freemium-file-upload-quota-exceeded-disclaimer></freemium-file-upload-quota-exceeded-disclaimer></main><div data-sim="menu"></div>`,
  guest: '<a href="https://accounts.google.com/ServiceLogin">Sign in</a>',
  limit:
    '<div>You’ve reached your Pro model limit</div><div>Responses will use other models until it resets on May 9, 7:55 PM.</div>',
  recentLink: (href, title) => `<a href="${href}">${title}</a>`,
  primary: (role) =>
    ({
      idle: iconButton('Microphone', 'mic'),
      send: iconButton('Send message', 'arrow_upward', 'data-sim="send"'),
      stop: iconButton('Stop response', 'stop', 'data-sim="stop"'),
    })[role],
  turn,
  copied: (markdown) => markdown.replaceAll(CITATION, ''),
  usual: { model: '3.8 Flash', effort: null },
  togglesEffort: true,
  controls,
  menu,
  chip: (name, isBusy) =>
    `<uploader-file-preview>${name.replace(/\.\w+$/, '')}${isBusy ? '<mat-spinner></mat-spinner>' : ''}${iconButton(`Remove file ${name}`, 'close', 'data-sim="remove"')}</uploader-file-preview>`,
};
