import { effortLabelled } from './labels.ts';
import { Picker } from './picker.ts';
import type { MenuLook, MenuRow, PickerAct, PickerMap, PickerReply, PickerStep } from './types.ts';

class Stuck extends Error {
  constructor(
    message: string,
    readonly note?: string,
  ) {
    super(message);
  }
}

const POLL_MS = 15;
const MAX_DOORS = 4;
const MAX_SCROLLS = 200;

/** Works a menu that may have rows or a slider for its efforts, and its models at once or behind other items. */
export class MenuWalk {
  private readonly picker: Picker;
  private look: MenuLook;

  constructor(
    private readonly map: PickerMap,
    /** How long the menu may take to react. */
    private readonly reactMs: number,
  ) {
    this.picker = new Picker(map);
    this.look = this.picker.look();
  }

  /** A failure is a value, so that it keeps its words on the way out of the page. */
  async take(step: PickerStep, args: unknown[]): Promise<PickerReply> {
    try {
      return { value: await Reflect.apply(this[step], this, args) };
    } catch (error) {
      if (!(error instanceof Stuck)) throw error;
      return { failure: { message: error.message, note: error.note } };
    }
  }

  /** The button comes some time after the composer. */
  async arrive(waitMs: number): Promise<void> {
    if (!(await this.act(null, ({ label }) => label !== null, waitMs)))
      throw new Stuck('the page has no model picker that we know');
  }

  async models(): Promise<MenuRow[]> {
    await this.reach(() => this.modelRows.length > 0);
    const first = await this.scrollThrough();
    await this.showMoreModels();
    return [...first, ...this.modelRows.filter(({ label }) => !first.some((row) => row.label === label))];
  }

  /** What is ticked, as a freshly opened menu has it. It is left closed. */
  async read(): Promise<{ model: string | null; effort: string | null; label: string | null }> {
    await this.close();
    await this.reachEfforts();
    const ticked = this.look.slider ?? this.effortRows.find(({ isChecked }) => isChecked);
    const rows = await this.models();
    await this.close();
    const { label } = this.look;
    // Where a menu ticks nothing, its button says what is chosen.
    const row = rows.find(({ isChecked }) => isChecked) ?? rows.find((one) => one.label === label);
    const named = this.effortWalk?.look.label ?? ticked?.label;
    return {
      model: row?.label ?? null,
      effort: named === undefined ? this.map.plainEffort : this.effortIn(named),
      label,
    };
  }

  async setModel(label: string): Promise<void> {
    await this.close();
    await this.reach(() => this.modelRows.some(({ isUsable }) => isUsable));
    await this.scrollThrough(label);
    if (!this.modelRows.some((one) => one.label === label)) await this.showMoreModels();
    const row = this.modelRows.find((one) => one.label === label);
    if (!row) throw new Stuck(`${label} is not in the picker`);
    await this.tick(row);
  }

  async setEffort(effort: string): Promise<void> {
    await this.close();
    const { effortWalk } = this;
    if (effortWalk?.look.label === null) throw new Stuck('the model has no efforts');
    if (effortWalk) return effortWalk.setEffort(effort).finally(() => effortWalk.close());
    await this.reachEfforts();
    const { effortIn } = this;
    const efforts = Object.keys(this.map.efforts);
    const absent = async (): Promise<Stuck> => {
      const offered = (await this.efforts()).map((one) => one.effort);
      return new Stuck(`the model's efforts are: ${offered.join(', ') || 'none that can be read'}`);
    };
    if (effort === this.map.plainEffort) {
      const ticked = this.effortRows.find(({ isChecked }) => isChecked);
      return ticked && this.tick({ ...ticked, isChecked: false }, this.look.rows.indexOf(ticked));
    }
    if (!this.look.slider) {
      const row = this.effortRows.find(({ label }) => effortIn(label) === effort);
      if (!row) throw await absent();
      return this.tick(row);
    }
    // By label, never by position: the top stop is not always the same effort.
    const gap = (): number => efforts.indexOf(effort) - efforts.indexOf(effortIn(this.look.slider?.label ?? '') ?? '');
    if (!effortIn(this.look.slider.label)) throw new Stuck("the slider's label cannot be read");
    const by = Math.sign(gap());
    while (gap() !== 0) if (Math.sign(gap()) !== by || !(await this.slide(by))) throw await absent();
    if (this.look.slider?.isLocked) throw await this.locked(this.look.slider.label, null);
  }

  /** For a slider that is known by its positions, counted from 1. Returns the button's label, with the menu closed. */
  async setStop(stop: number, stops: number): Promise<string | null> {
    const gap = async (): Promise<number> => {
      await this.reachEfforts();
      if (this.look.slider?.lastStop !== stops - 1) throw new Stuck(`the picker has no slider of ${stops} stops`);
      return stop - 1 - this.look.slider.stop;
    };
    for (let left = Math.abs(await gap()); left > 0; left--) await this.slide(Math.sign(await gap()));
    if (this.look.slider?.isLocked) throw await this.locked(this.look.slider.label, null);
    await this.close();
    if ((await gap()) !== 0) throw new Stuck('the slider did not stay there');
    await this.close();
    return this.look.label;
  }

  /** A slider names only the stop that it is on, so this leaves it moved. */
  async efforts(): Promise<{ effort: string; label: string; isLocked: boolean }[]> {
    const { effortWalk } = this;
    if (effortWalk) return effortWalk.efforts().finally(() => effortWalk.close());
    await this.reachEfforts();
    const stops: { label: string; isLocked: boolean }[] = this.effortRows;
    if (this.look.slider) {
      while (await this.slide(-1));
      do stops.push(this.look.slider);
      while (await this.slide(1));
    }
    if (this.map.plainEffort) stops.unshift({ label: this.map.plainEffort, isLocked: false });
    return stops.flatMap(({ label, isLocked }) => {
      const effort = this.effortIn(label);
      return effort ? { effort, label, isLocked } : [];
    });
  }

  async close(): Promise<void> {
    // Escape may close only a submenu.
    for (let left = MAX_DOORS; this.look.isOpen; left--)
      if (left === 0 || !(await this.change({ kind: 'close' }))) throw new Stuck('the picker does not close');
  }

  private readonly effortIn = (label: string): string | null => effortLabelled(this.map.efforts, label);

  private get effortWalk(): MenuWalk | null {
    const { map, reactMs } = this;
    return map.effortMenu && new MenuWalk({ ...map, ...map.effortMenu, effortMenu: null }, reactMs);
  }

  private get effortRows(): MenuRow[] {
    return this.look.rows.filter(({ label }) => this.effortIn(label));
  }

  private get modelRows(): MenuRow[] {
    return this.look.rows.filter(({ label }) => label && !this.effortIn(label));
  }

  private reachEfforts(): Promise<void> {
    const hasNone = Object.keys(this.map.efforts).length === 0 || !!this.map.effortMenu;
    return this.reach(() => hasNone || !!this.look.slider || this.effortRows.some(({ isUsable }) => isUsable));
  }

  /** Opens the menu, and then one part of it after another, until `isThere` or none is left. */
  private async reach(isThere: () => boolean): Promise<void> {
    const hasItems = ({ rows, doors, slider }: MenuLook): boolean => rows.length + doors.length > 0 || !!slider;
    if (!this.look.isOpen && !(await this.act({ kind: 'open' }, hasItems))) throw new Stuck('the picker does not open');
    for (const tried = new Set<string>(); !isThere() && tried.size < MAX_DOORS;) {
      const index = this.look.doors.findIndex((door) => !tried.has(door));
      if (index < 0) return;
      tried.add(this.look.doors[index]!);
      await this.change({ kind: 'door', index });
    }
  }

  /** The models of a list that may draw only some at a time. It stops with `wanted` in view. */
  private async scrollThrough(wanted?: string): Promise<MenuRow[]> {
    const seen = new Map<string, MenuRow>();
    for (let step = 0; this.map.isVirtual && step < MAX_SCROLLS && !seen.has(wanted!); step++) {
      const isDrawn = this.picker.scroll(step);
      if (!isDrawn) break;
      await this.act(null, isDrawn);
      for (const row of this.modelRows) seen.set(row.label, row);
    }
    return seen.size > 0 ? [...seen.values()] : this.modelRows;
  }

  private async showMoreModels(): Promise<void> {
    const index = this.look.doors.findIndex((door) => new RegExp(this.map.moreModels, 'i').test(door.trim()));
    if (index >= 0) await this.change({ kind: 'door', index });
  }

  private async tick(row: MenuRow, index = this.look.rows.indexOf(row)): Promise<void> {
    if (row.isLocked) throw await this.locked(row.label, index);
    if (!row.isChecked) await this.change({ kind: 'row', index });
  }

  /** False at the slider's end. */
  private async slide(by: number): Promise<boolean> {
    const from = this.look.slider;
    if (!from || !(from.stop + by >= 0 && from.stop + by <= from.lastStop)) return false;
    const hasMoved = ({ slider }: MenuLook): boolean => !!slider && slider.stop !== from.stop;
    if (!(await this.act({ kind: 'slide', by }, hasMoved))) throw new Stuck('the slider does not move');
    return true;
  }

  private async locked(label: string, row: number | null): Promise<Stuck> {
    await this.act({ kind: 'hover', row }, ({ note }) => note !== null);
    return new Stuck(`${label} is greyed out`, this.look.note ?? '');
  }

  private change(act: PickerAct): Promise<boolean> {
    const before = JSON.stringify(this.look);
    return this.act(act, (look) => JSON.stringify(look) !== before);
  }

  private async act(act: PickerAct | null, isDone: (look: MenuLook) => boolean, ms = this.reactMs): Promise<boolean> {
    if (act) this.picker.act(act);
    // A page draws in a microtask, if it does so at once.
    await Promise.resolve();
    for (const until = performance.now() + ms; !isDone((this.look = this.picker.look()));) {
      if (performance.now() >= until) return false;
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    return true;
  }
}
