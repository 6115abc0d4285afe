import type { TabView, PopupView, PopupRequest } from './popup-protocol.ts';

const REFRESH_MS = 500;
const COPIED_MS = 1500;
const states: Record<string, string> = { dispatching: 'Sending', awaiting: 'Answering', needs_human: 'Needs you' };

/** Creates an element. Children that are strings stay text, since a page chooses its tab's title. */
function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string | false | undefined)[]
): HTMLElementTagNameMap[Tag] {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter((child): child is Node | string => !!child));
  return made;
}

const code = (text: string): HTMLElement => element('code', {}, text);

function describe(connection: PopupView['connection']): [label: string, ...advice: (Node | string)[]] {
  if (connection.state === 'stopped') return ['Engine stopped', 'Any command starts it, such as ', code('surf up')];
  if (connection.state === 'broken') return ['Not connected', `${connection.why} Run `, code('surf doctor')];
  return ['Connected', 'This browser is the profile ', code(connection.profile)];
}

function copyButton(tabId: number): HTMLElement {
  const button = element('button', { name: `copy-${tabId}`, title: `Copy ${tabId}, for --tab-id` }, 'Copy id');
  button.addEventListener('click', () => {
    void navigator.clipboard.writeText(String(tabId)).then(() => {
      button.textContent = 'Copied';
      setTimeout(() => (button.textContent = 'Copy id'), COPIED_MS);
    });
  });
  return button;
}

function takeOrReturnButton({ id: tabId, use }: TabView): HTMLElement {
  const [action, label] = use === 'taken' ? (['return', 'Return'] as const) : (['take', 'Take back'] as const);
  const onclick = (): void => void ask({ action, tabId });
  return element('button', { name: `custody-${tabId}`, className: action, onclick }, label);
}

function stateOf({ use, round }: TabView): HTMLElement | false {
  if (use === 'taken') return element('b', { className: 'taken' }, round ? 'Waits for you' : 'Yours');
  return !!round && element('b', { className: round.state }, states[round.state] ?? 'Queued');
}

function row(tab: TabView, title: string, ...buttons: HTMLElement[]): HTMLElement {
  const facts = element('p', {}, stateOf(tab), element('span', {}, `Tab ${tab.id}`));
  const tooltip = tab.round ? `${title}\nRound ${tab.round.id}` : title;
  return element('li', {}, element('div', {}, element('h3', { title: tooltip }, title), facts), ...buttons);
}

function section(heading: string, rows: HTMLElement[], empty?: string): HTMLElement | false {
  const body = rows.length > 0 ? element('ul', {}, ...rows) : empty && element('p', { className: 'empty' }, empty);
  return !!body && element('section', {}, element('h2', {}, heading), body);
}

function page({ connection, current, tabs }: PopupView): HTMLElement {
  const [label, ...advice] = describe(connection);
  const rows = (use: TabView['use']): HTMLElement[] =>
    tabs
      .filter((tab) => tab.use === use)
      .map((tab) => row(tab, tab.round?.title ?? tab.title, copyButton(tab.id), takeOrReturnButton(tab)));
  const status = element('b', { className: connection.state, role: 'status' }, label);
  return element(
    'main',
    {},
    element('header', {}, element('h1', {}, 'surf'), status, element('p', {}, ...advice)),
    section('This tab', current ? [row(current, current.title, copyButton(current.id))] : []),
    section('Running', rows('driven'), 'No round is running in this browser.'),
    section('Taken back', rows('taken')),
  );
}

let drawn = '';

async function ask(request: PopupRequest): Promise<void> {
  const view = await chrome.runtime.sendMessage<PopupRequest, PopupView>(request);
  if (JSON.stringify(view) === drawn) return;
  drawn = JSON.stringify(view);
  const focused = document.activeElement?.getAttribute('name');
  document.body.replaceChildren(page(view));
  if (focused) document.getElementsByName(focused)[0]?.focus();
}

const refresh = (): void => void ask({ action: 'refresh' });
refresh();
// The first refresh made the engine send its rounds, so the second comes early.
setTimeout(refresh, REFRESH_MS / 10);
setInterval(refresh, REFRESH_MS);
