import { sleep } from '../dom/sleep.ts';
import { effortForLabel } from './effort-labels.ts';
import { click, hover, pressKey } from './input.ts';
import { Picker } from './picker.ts';
import type { MenuRow, MenuSnapshot, PickerMap, PickerReply, PickerStep } from './types.ts';

class PickerFailure extends Error {
  constructor(
    message: string,
    readonly note?: string,
  ) {
    super(message);
  }
}

const POLL_MS = 15;
const MAX_SUBMENUS = 4;
const MAX_SCROLLS = 200;

/** Reads and sets the model and effort. Efforts may be rows or a slider, and models may be in submenus. */
export class PickerDriver {
  private readonly picker: Picker;
  private snapshot: MenuSnapshot;

  constructor(
    private readonly map: PickerMap,
    /** How long the menu may take to react. */
    private readonly reactMs: number,
  ) {
    this.picker = new Picker(map);
    this.snapshot = this.picker.snapshot();
  }

  /** Runs one step. A failure is returned as a value, so that its message survives the trip out of the page. */
  async take(step: PickerStep, args: unknown[]): Promise<PickerReply> {
    try {
      return { value: await Reflect.apply(this[step], this, args) };
    } catch (error) {
      if (!(error instanceof PickerFailure)) throw error;
      return { failure: { message: error.message, note: error.note } };
    }
  }

  /** Waits for the picker's button, which appears some time after the composer. */
  async arrive(waitMs: number): Promise<void> {
    if (!(await this.waitFor(({ label }) => label !== null, waitMs)))
      throw new PickerFailure('the page has no model picker that we know');
  }

  async models(): Promise<MenuRow[]> {
    await this.reach(() => this.modelRows.length > 0);
    const first = await this.scrollThrough();
    await this.showMoreModels();
    return [...first, ...this.modelRows.filter(({ label }) => !first.some((row) => row.label === label))];
  }

  /** Reads the selection from a freshly opened menu, and leaves the menu closed. */
  async read(): Promise<{ model: string | null; effort: string | null; label: string | null }> {
    await this.close();
    await this.reachEfforts();
    const checked = this.snapshot.slider ?? this.effortRows.find(({ isChecked }) => isChecked);
    const rows = await this.models();
    await this.close();
    const { label } = this.snapshot;
    // If the menu checks no row, the button's label is the selection.
    const row = rows.find(({ isChecked }) => isChecked) ?? rows.find((one) => one.label === label);
    const effortLabel = this.effortDriver?.snapshot.label ?? checked?.label;
    return {
      model: row?.label ?? null,
      effort: effortLabel === undefined ? this.map.plainEffort : this.effortIn(effortLabel),
      label,
    };
  }

  async setModel(label: string): Promise<void> {
    await this.close();
    await this.reach(() => this.modelRows.some(({ isUsable }) => isUsable));
    await this.scrollThrough(label);
    if (!this.modelRows.some((one) => one.label === label)) await this.showMoreModels();
    const row = this.modelRows.find((one) => one.label === label);
    if (!row) throw new PickerFailure(`${label} is not in the picker`);
    await this.check(row);
  }

  async setEffort(effort: string): Promise<void> {
    await this.close();
    const { effortDriver } = this;
    if (effortDriver?.snapshot.label === null) throw new PickerFailure('the model has no efforts');
    if (effortDriver) return effortDriver.setEffort(effort).finally(() => effortDriver.close());
    await this.reachEfforts();
    const { effortIn } = this;
    const efforts = Object.keys(this.map.efforts);
    const absent = async (): Promise<PickerFailure> => {
      const offered = (await this.efforts()).map((one) => one.effort);
      return new PickerFailure(`the model's efforts are: ${offered.join(', ') || 'none that can be read'}`);
    };
    if (effort === this.map.plainEffort) {
      const checked = this.effortRows.find(({ isChecked }) => isChecked);
      return checked && this.check({ ...checked, isChecked: false }, this.snapshot.rows.indexOf(checked));
    }
    if (!this.snapshot.slider) {
      const row = this.effortRows.find(({ label }) => effortIn(label) === effort);
      if (!row) throw await absent();
      return this.check(row);
    }
    // Go by label, never by position: the highest stop is not always the same effort.
    const gap = (): number =>
      efforts.indexOf(effort) - efforts.indexOf(effortIn(this.snapshot.slider?.label ?? '') ?? '');
    if (!effortIn(this.snapshot.slider.label)) throw new PickerFailure("the slider's label cannot be read");
    const by = Math.sign(gap());
    while (gap() !== 0) if (Math.sign(gap()) !== by || !(await this.slide(by))) throw await absent();
    if (this.snapshot.slider?.isLocked) throw await this.locked(this.snapshot.slider.label, this.picker.sliderItem);
  }

  /** Sets a slider by position, counted from 1. Closes the menu and returns the button's label. */
  async setStop(stop: number, stops: number): Promise<string | null> {
    const gap = async (): Promise<number> => {
      await this.reachEfforts();
      if (this.snapshot.slider?.lastStop !== stops - 1)
        throw new PickerFailure(`the picker has no slider of ${stops} stops`);
      return stop - 1 - this.snapshot.slider.stop;
    };
    for (let left = Math.abs(await gap()); left > 0; left--) await this.slide(Math.sign(await gap()));
    if (this.snapshot.slider?.isLocked) throw await this.locked(this.snapshot.slider.label, this.picker.sliderItem);
    await this.close();
    if ((await gap()) !== 0) throw new PickerFailure('the slider did not stay there');
    await this.close();
    return this.snapshot.label;
  }

  /** Lists the efforts. A slider labels only its current stop, so this moves it and does not move it back. */
  async efforts(): Promise<{ effort: string; label: string; isLocked: boolean }[]> {
    const { effortDriver } = this;
    if (effortDriver) return effortDriver.efforts().finally(() => effortDriver.close());
    await this.reachEfforts();
    const stops: { label: string; isLocked: boolean }[] = this.effortRows;
    if (this.snapshot.slider) {
      while (await this.slide(-1));
      do stops.push(this.snapshot.slider);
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
    for (let left = MAX_SUBMENUS; this.snapshot.isOpen; left--) {
      if (left > 0) this.picker.close();
      if (left === 0 || !(await this.waitForChange())) throw new PickerFailure('the picker does not close');
    }
  }

  private readonly effortIn = (label: string): string | null => effortForLabel(this.map.efforts, label);

  private get effortDriver(): PickerDriver | null {
    const { map, reactMs } = this;
    return map.effortMenu && new PickerDriver({ ...map, ...map.effortMenu, effortMenu: null }, reactMs);
  }

  private get effortRows(): MenuRow[] {
    return this.snapshot.rows.filter(({ label }) => this.effortIn(label));
  }

  private get modelRows(): MenuRow[] {
    return this.snapshot.rows.filter(({ label }) => label && !this.effortIn(label));
  }

  private reachEfforts(): Promise<void> {
    const hasNone = Object.keys(this.map.efforts).length === 0 || !!this.map.effortMenu;
    return this.reach(() => hasNone || !!this.snapshot.slider || this.effortRows.some(({ isUsable }) => isUsable));
  }

  /** Opens the menu, and then one submenu after another, until `isThere` holds or none is left. */
  private async reach(isThere: () => boolean): Promise<void> {
    const hasItems = ({ rows, submenus, slider }: MenuSnapshot): boolean =>
      rows.length + submenus.length > 0 || !!slider;
    if (!this.snapshot.isOpen) {
      this.picker.open();
      if (!(await this.waitFor(hasItems))) throw new PickerFailure('the picker does not open');
    }
    for (const tried = new Set<string>(); !isThere() && tried.size < MAX_SUBMENUS;) {
      const index = this.snapshot.submenus.findIndex((submenu) => !tried.has(submenu));
      if (index < 0) return;
      tried.add(this.snapshot.submenus[index]!);
      await this.openSubmenu(index);
    }
  }

  /** Collects the models of a list that may be virtualised. Stops early once `wanted` is in view. */
  private async scrollThrough(wanted?: string): Promise<MenuRow[]> {
    const seen = new Map<string, MenuRow>();
    for (let step = 0; this.map.isVirtual && step < MAX_SCROLLS && !seen.has(wanted!); step++) {
      const isRendered = this.picker.scroll(step);
      if (!isRendered) break;
      await this.waitFor(isRendered);
      for (const row of this.modelRows) seen.set(row.label, row);
    }
    return seen.size > 0 ? [...seen.values()] : this.modelRows;
  }

  private async showMoreModels(): Promise<void> {
    const moreModels = new RegExp(this.map.moreModels, 'i');
    const index = this.snapshot.submenus.findIndex((submenu) => moreModels.test(submenu.trim()));
    if (index >= 0) await this.openSubmenu(index);
  }

  private async check(row: MenuRow, index = this.snapshot.rows.indexOf(row)): Promise<void> {
    if (row.isLocked) throw await this.locked(row.label, this.picker.rows[index]);
    if (row.isChecked) return;
    click(this.picker.rows[index]);
    await this.waitForChange();
  }

  /** Moves the slider by one stop. Returns false at its end. */
  private async slide(by: number): Promise<boolean> {
    const from = this.snapshot.slider;
    if (!from || !(from.stop + by >= 0 && from.stop + by <= from.lastStop)) return false;
    const hasMoved = ({ slider }: MenuSnapshot): boolean => !!slider && slider.stop !== from.stop;
    pressKey(this.picker.sliderItem, by > 0 ? 'ArrowRight' : 'ArrowLeft');
    if (!(await this.waitFor(hasMoved))) throw new PickerFailure('the slider does not move');
    return true;
  }

  private async locked(label: string, item: Element | undefined): Promise<PickerFailure> {
    hover(item);
    await this.waitFor(({ note }) => note !== null);
    return new PickerFailure(`${label} is greyed out`, this.snapshot.note ?? '');
  }

  private async openSubmenu(index: number): Promise<void> {
    hover(this.picker.submenus[index]);
    click(this.picker.submenus[index]);
    await this.waitForChange();
  }

  /** Waits for the menu to differ from the last snapshot. */
  private waitForChange(): Promise<boolean> {
    const before = JSON.stringify(this.snapshot);
    return this.waitFor((snapshot) => JSON.stringify(snapshot) !== before);
  }

  private async waitFor(isDone: (snapshot: MenuSnapshot) => boolean, ms = this.reactMs): Promise<boolean> {
    // A page that updates immediately does so in a microtask.
    await Promise.resolve();
    for (const until = performance.now() + ms; !isDone((this.snapshot = this.picker.snapshot()));) {
      if (performance.now() >= until) return false;
      await sleep(POLL_MS);
    }
    return true;
  }
}
