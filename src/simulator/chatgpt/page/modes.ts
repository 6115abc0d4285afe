import type { Conditions } from '../../conditions.ts';
import type { Editor } from './editor.ts';

const tools = {
  'Create image': 'picture_v2',
  'Deep research': 'plugin:connector_openai_deep_research',
  'Web search': 'search',
  GitHub: 'github',
};

const page = new URL(location.href);
const project = /^\/g\/([\w-]+)/.exec(page.pathname)?.[1];
const projectId = project && (/^g-p-[\da-f]{32}/.exec(project)?.[0] ?? project);
const isTemporary = page.searchParams.get('temporary-chat') === 'true';
let isOnWork = false;
let hints: string[] = [];
let power = 2;

/** The picker of the Work surface: a slider of six stops. Only the second one's label is known, so each has that. */
export const workSlider = {
  isShown: (): boolean => isOnWork,
  slide: (by: number): void => void (power = Math.min(6, Math.max(1, power + by))),
  markup: (): string =>
    `<div role="menuitem" tabindex="-1" aria-label="Power" aria-describedby="power-stop" style="min-height: 24px">
      <span role="slider" aria-hidden="true" aria-valuemin="0" aria-valuemax="5" aria-valuenow="${power - 1}"></span></div>
      <span id="power-stop" hidden>5.6 Sol Light, ${power} of 6.</span>`,
};

/** Remembers the chosen tools, because the editor is emptied before the request is made. */
export const noteTools = (editor: Editor): void => void (hints = editor.pills());

export const modeFields = (): object => ({
  system_hints: hints,
  conversation_mode: {
    kind: isOnWork ? 'work' : project ? 'gizmo_interaction' : 'primary_assistant',
    gizmo_id: projectId,
    power: isOnWork ? power : undefined,
  },
  history_and_training_disabled: isTemporary || undefined,
});

/** A conversation's address. A temporary chat never gets one. */
export const addressOf = (id: string): string =>
  isTemporary ? location.pathname + page.search : `${project ? `/g/${project}` : ''}/c/${id}`;

function mountToolMenu(form: HTMLElement, editor: Editor, conditions: Conditions): void {
  const close = (): void => document.getElementById('tools')?.remove();
  addEventListener('keydown', ({ key }) => key === 'Escape' && close());
  form.querySelector('[aria-label="Add files and more"]')!.addEventListener('pointerdown', () => {
    if (document.getElementById('tools')) return close();
    const menu = Object.assign(document.createElement('div'), { id: 'tools' });
    menu.style.cssText = 'position: fixed; top: 40px; left: 240px; background: #fff';
    for (const [label, id] of Object.entries(tools)) {
      const isConnected = id !== 'github' || conditions.github === 'connected';
      if (id === 'github' && (conditions.github === 'absent' || isOnWork)) continue;
      const row = menu.appendChild(Object.assign(document.createElement('div'), { className: '__menu-item' }));
      row.innerHTML = `<span>${label}</span><span>${isConnected ? 'Get more done' : 'Connect'}</span>`;
      row.addEventListener('click', () => {
        close();
        if (!isConnected) location.hash = 'settings/Connectors';
        else if (!conditions.ignoresModes) editor.addPill(id, label);
      });
    }
    document.body.append(menu);
  });
}

function mountSwitch(form: HTMLElement, { skin, surface, ignoresModes }: Conditions): void {
  const group = document.createElement('div');
  const draw = (): void => {
    const button = (label: string, isOn: boolean): string =>
      `<button type="button" ${skin === 'shell' ? `aria-pressed="${isOn}"` : `role="radio" aria-checked="${isOn}" data-state="${isOn ? 'on' : 'off'}"`}>${label}</button>`;
    group.innerHTML = button('Chat', !isOnWork) + button('Work', isOnWork);
  };
  if (skin === 'shell') Object.assign(group, { role: 'group', ariaLabel: 'Composer mode' });
  group.addEventListener('click', ({ target }) => {
    if (!ignoresModes) isOnWork = (target as Element).textContent === 'Work';
    draw();
  });
  isOnWork = surface === 'work';
  draw();
  form.before(group);
}

/** Adds a project's list of sources. Only Classic has it, since Shell's markup for it is not known. */
function mountSources(form: HTMLElement): void {
  const add = (parent: Element, html: string): Element => {
    parent.insertAdjacentHTML('beforeend', html);
    return parent.lastElementChild!;
  };
  const home = form.parentElement!;
  add(home, '<button type="button" role="tab">Sources</button>').addEventListener('click', () => {
    if (document.getElementById('project-sources')) return;
    const panel = add(home, '<div role="tabpanel" id="project-sources"></div>');
    add(panel, '<button type="button">Add sources</button>').addEventListener('click', () => {
      const dialog = add(document.body, '<div role="dialog">Drop files<input type="file" multiple hidden></div>');
      dialog.addEventListener('change', ({ target }) => {
        for (const file of (target as HTMLInputElement).files!) {
          const url = `/backend-api/gizmos/${projectId}/files?name=${encodeURIComponent(file.name)}`;
          void fetch(url, { method: 'POST', body: file }).then(() => panel.append(`${file.name} File`));
        }
        dialog.remove();
      });
    });
  });
}

export function mountModes(form: HTMLElement, editor: Editor, conditions: Conditions, isNewChat: boolean): void {
  mountToolMenu(form, editor, conditions);
  if (isNewChat && conditions.surface) mountSwitch(form, conditions);
  if (isNewChat && project && conditions.skin === 'classic') mountSources(form);
}
