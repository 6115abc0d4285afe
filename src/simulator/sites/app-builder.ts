import { aistudio, iconButton, nodes } from './aistudio.ts';
import { escape } from './markup.ts';
import type { ControlsView, SiteSkin, TurnView } from './skin.ts';

function turn({ prompt, reply }: TurnView): string[] {
  const row = (side: string, header: string, content: string, after = ''): string =>
    `<div class="turn-container"><div class="turn ${side}"><div class="turn-header">${header}</div><ms-console-turn>${content}</ms-console-turn>${after}</div></div>`;
  // The duration is shown while the build runs, too.
  const state = reply.error ? 'Failed' : `${reply.ending ? 'Ran' : 'Running'} for <span class="duration">23s</span>`;
  const thoughts = reply.notes.map(
    (note) =>
      `<ms-expandable-turn><button type="button" aria-expanded="false">Thought for 14 seconds</button><div hidden>${nodes(note)}</div></ms-expandable-turn>`,
  );
  const written =
    '<ms-console-generation-table><span class="gt-path">index.html</span><span class="material-symbols-outlined">check_circle</span></ms-console-generation-table>';
  const error = `<ms-chat-turn-error>${escape(reply.error ?? '')}<button type="button">Retry</button></ms-chat-turn-error>`;
  return [
    row('input', 'User', nodes(prompt)),
    row('output', `Gemini ${state}`, thoughts.join('') + written + nodes(reply.text), reply.error ? error : ''),
  ];
}

function menu({ menu: open, model }: ControlsView): string {
  const option = (name: string): string =>
    `<mat-option style="display: block" aria-selected="${name === model}" data-sim="model:${name}">${name}</mat-option>`;
  const settings = `<mat-dialog-container>Advanced settings <mat-select role="combobox" data-sim="open:list">${model}</mat-select></mat-dialog-container>`;
  const code = `<textarea class="inputarea"></textarea>${iconButton('Export options', 'download', 'data-sim="open:export"')}`;
  const menus: Record<string, string> = {
    settings,
    list: `${settings}<div role="listbox">${['Gemini 3.6 Flash', 'Gemini 3.1 Pro Preview'].map(option).join('')}</div>`,
    code,
    export: `${code}<div role="menu"><button role="menuitem">Export to GitHub</button><button role="menuitem" data-sim="download">Download as .zip file <span>Standard project archive</span></button></div>`,
  };
  return menus[open!]!;
}

export const appBuilder: SiteSkin = {
  ...aistudio,
  name: 'aistudio-build',
  under: '/apps',
  newChatPath: '/apps',
  pathOf: (id) => `/apps/${id}`,
  idAt: ({ pathname }) => /^\/apps\/(.+)/.exec(pathname)?.[1],
  addressAt: 'reply',
  // Its traffic is not known.
  wires: [],
  sendPath: '/$rpc/said',
  editor: { kind: 'textarea', attributes: { class: 'prompt-textarea', placeholder: 'Describe your idea' } },
  main: `<nav><div data-sim="recent"></div></nav>
    <main><div><button type="button" data-test-id="code-editor-toggle" data-sim="open:code">Code</button></div>
    <div class="thread" data-sim="thread"></div><div data-sim="notice"></div><ms-code-assistant-chat data-sim="workspace"></ms-code-assistant-chat>
    <ms-applet-generator-form data-sim="start"><div class="composer"><div data-sim="chips"></div><div data-sim="editor"></div>
    <div data-sim="controls"></div><div data-sim="primary"></div></div></ms-applet-generator-form></main><div data-sim="menu"></div>`,
  primary(role, hasTurns) {
    const state = role === 'send' ? 'data-sim="send"' : 'aria-disabled="true"';
    return hasTurns
      ? iconButton('Send', 'arrow_upward', `class="send-button" ${state}`)
      : `<button type="button" class="build-button" ${state}>Build</button>`;
  },
  turn,
  usual: { model: 'Gemini 3.6 Flash', effort: null },
  controls: ({ model }) => `<button type="button" class="model-button" data-sim="open:settings">${model}</button>`,
  menu,
};
