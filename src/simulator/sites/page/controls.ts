import { OTHER_FILE, type Conditions } from '../../conditions.ts';
import type { Chosen, FileCard } from '../../conversation.ts';
import { escape } from '../../page/html.ts';
import type { ControlsView, SiteSkin } from '../skin.ts';
import { actionAt, draw, slotNamed } from './draw.ts';
import { Rows } from './rows.ts';

/** The menus around the editor, and the files in it. */
export class Controls {
  readonly view: ControlsView;
  private files: { name: string; card?: FileCard; isSwapped?: boolean }[] = [];

  constructor(
    private readonly skin: SiteSkin,
    chosen: Chosen,
    private readonly swapsFile: Conditions['swapsFile'],
  ) {
    this.view = { tool: null, ...chosen, menu: null };
    document.addEventListener('click', ({ target }) => this.press(target));
    document.addEventListener(
      'keydown',
      ({ key }) => key === 'Escape' && skin.escape !== 'nothing' && this.change({ menu: null }),
    );
    document.addEventListener('change', ({ target }) => {
      if (!(target instanceof HTMLInputElement)) return;
      for (const file of target.files ?? []) void this.attach(file);
      target.value = '';
      this.change({ menu: null });
    });
    this.change({});
  }

  /** Empties the composer. A file that is not ready is left behind. */
  takeFiles(): FileCard[] {
    const ready = this.files.splice(0).flatMap(({ card }) => card ?? []);
    this.change({});
    return ready;
  }

  async attach(file: File): Promise<void> {
    const entry: Controls['files'][number] = { name: file.name };
    this.files.push(entry);
    this.change({});
    const query = new URLSearchParams({ name: file.name, type: file.type });
    const response = await fetch(`/sim/upload?${query}`, { method: 'POST', body: file });
    if (response.ok) entry.card = { ...((await response.json()) as FileCard), size: file.size };
    else this.files = this.files.filter((other) => other !== entry);
    this.change({});
    this.swapAt('uploaded');
  }

  /** Swaps the files for another's card, if the `swapsFile` condition names this moment. */
  swapAt(moment: Conditions['swapsFile']): void {
    if (moment !== this.swapsFile) return;
    this.files = this.files.map(() => ({ name: OTHER_FILE, isSwapped: true }));
    this.change({});
  }

  private press(target: EventTarget | null): void {
    const [element, action, value] = actionAt(target);
    const { view, skin } = this;
    if (action === 'open') this.change({ menu: view.menu === value ? null : value });
    if (action === 'tool') this.choose({ tool: view.tool === value ? null : value || null });
    // The menu closes only after the page has seen which row was pressed.
    if (action === 'copy' || action === 'download') setTimeout(() => this.change({ menu: null }));
    if (action === 'model') this.choose({ model: value });
    if (action === 'effort') this.choose({ effort: skin.togglesEffort && view.effort === value ? null : value });
    if (action !== 'remove') return;
    this.files.splice([...document.querySelectorAll('[data-sim="remove"]')].indexOf(element!), 1);
    this.change({});
  }

  /** Saves a choice to the account, so that the next page loads with it. */
  private choose(choice: Partial<Chosen>): void {
    this.change({ ...choice, menu: null });
    const { model, effort } = this.view;
    const tool = this.skin.keepsTool ? this.view.tool : null;
    const body = JSON.stringify({ model, effort, tool, at: performance.timeOrigin + performance.now() });
    void fetch('/sim/choose', { method: 'POST', body, keepalive: true });
  }

  private change(change: Partial<ControlsView>): void {
    const { skin, files } = this;
    const view = Object.assign(this.view, change);
    draw(slotNamed('controls'), skin.controls(view));
    draw(slotNamed('menu'), view.menu ? skin.menu(view) : '');
    const list = document.querySelector<HTMLElement>('[data-sim="list"]:empty');
    if (list) new Rows(list, true).show(skin.list!(view));
    draw(
      slotNamed('chips'),
      files.map(({ name, card, isSwapped }) => skin.chip(escape(name), !card && !isSwapped)).join(''),
    );
  }
}
