import { click, textOf } from './any-element.ts';
import { press, shown } from './dom.ts';
import type { MenuLook, MenuRow, PickerAct, PickerMap } from './types.ts';

const pointing = { bubbles: true, cancelable: true, composed: true, button: 0, pointerType: 'mouse', isPrimary: true };

/** Each piece of text that a person can see in it. Sites run them together, and hide others among them. */
function piecesOf(element: Element): string[] {
  const pieces: string[] = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const parent = node.parentElement!;
    const isHidden = parent.closest('.sr-only') || !parent.checkVisibility({ visibilityProperty: true });
    if (!isHidden && node.nodeValue!.trim()) pieces.push(node.nodeValue!.trim());
  }
  return pieces;
}

const has = (item: Element, selector: string): boolean => item.matches(selector) || !!item.querySelector(selector);

/** The site's menu of models and efforts. Its events are synthetic: only a send gets real input. */
export class Picker {
  constructor(private readonly map: PickerMap) {}

  get label(): string | null {
    const { trigger } = this;
    return trigger ? piecesOf(trigger).join(' ').replaceAll(/\s+/g, ' ') : null;
  }

  look(): MenuLook {
    const { power, map } = this;
    const rowOf = (row: HTMLElement): MenuRow => ({
      label: textOf(row).trim().split('\n')[0]!.trim(),
      isChecked: has(row, map.checked),
      isLocked: has(row, map.locked),
      isUsable: !row.closest('[inert]'),
    });
    const description = power?.getAttribute('aria-describedby')?.split(' ')[0] ?? '';
    const slider = power?.querySelector('[role="slider"]');
    const stop = document.getElementById(description)?.textContent ?? slider?.ariaValueText ?? '';
    return {
      label: this.label,
      isOpen: shown(this.map.menu).length > 0,
      rows: this.rows.map(rowOf),
      doors: this.doors.map((door) => door.ariaLabel ?? door.textContent),
      slider: slider
        ? {
            label: stop.split(/[,，、]/)[0]!.trim(),
            stop: Number(slider.ariaValueNow),
            lastStop: Number(slider.ariaValueMax),
            isLocked: has(power!, map.locked),
          }
        : null,
      note: shown('[role="tooltip"]').at(-1)?.textContent.trim() ?? null,
    };
  }

  act(act: PickerAct): void {
    const key = (target: Element | undefined, name: string): unknown =>
      target?.dispatchEvent(
        new KeyboardEvent('keydown', {
          key: name,
          code: name,
          keyCode: name === 'Escape' ? 27 : 0,
          bubbles: true,
          cancelable: true,
        }),
      );
    const point = (target: Element | undefined, ...types: string[]): void =>
      types.forEach((type) => target?.dispatchEvent(new PointerEvent(type, pointing)));
    switch (act.kind) {
      case 'open':
        return void press(this.trigger);
      case 'close':
        if (this.map.closesBy === 'trigger') return void press(this.trigger);
        return void key(shown(this.map.menu).at(-1), 'Escape');
      case 'slide':
        return void key(this.power, act.by > 0 ? 'ArrowRight' : 'ArrowLeft');
      case 'hover':
        return point(act.row === null ? this.power : this.rows[act.row], 'pointerover', 'pointermove');
      case 'door':
        point(this.doors[act.index], 'pointerover', 'pointermove');
        return click(this.doors[act.index]);
      default:
        return click(this.rows[act.index]);
    }
  }

  /**
   * Scrolls a long list to its `step`th third of a view. Returns whether the middle of that view has been drawn yet, or
   * null past the end.
   */
  scroll(step: number): (() => boolean) | null {
    let list = this.rows[0]?.parentElement;
    const scrolls = (box: Element): boolean =>
      box.scrollHeight > box.clientHeight && /auto|scroll/.test(getComputedStyle(box).overflowY);
    while (list && !scrolls(list)) list = list.matches(this.map.menu) ? null : list.parentElement;
    const third = (list?.clientHeight ?? 0) / 3;
    if (!list || (step - 1) * third >= list.scrollHeight - list.clientHeight) return null;
    list.scrollTo({ top: step * third, behavior: 'instant' });
    const { top, bottom } = list.getBoundingClientRect();
    return () => {
      const boxes = this.rows.map((row) => row.getBoundingClientRect());
      return boxes.some((box) => box.top < top + third) && boxes.some((box) => box.bottom > bottom - third);
    };
  }

  private inMenu(selector: string): HTMLElement[] {
    return shown(`:is(${this.map.menu}) :is(${selector})`);
  }

  private get trigger(): HTMLElement | undefined {
    return shown(this.map.trigger).at(-1);
  }

  private get rows(): HTMLElement[] {
    const { doors } = this;
    return this.inMenu(this.map.row).filter((row) => !doors.includes(row));
  }

  /** The item that takes the slider's keys. */
  private get power(): HTMLElement | undefined {
    return this.inMenu('[role="menuitem"]:has([role="slider"])').find((item) => !item.closest('[inert]'));
  }

  /** Items that only lead to more of the menu. Any other might do anything, and is never pressed. */
  private get doors(): HTMLElement[] {
    const toggleText = new RegExp(`${this.map.toggleText}|${this.map.moreModels}`, 'i');
    return this.inMenu(`[role="menuitem"], button, ${this.map.toggle}`).filter(
      (item) =>
        !item.closest('[inert]') &&
        (item.matches(`[aria-haspopup="menu"], ${this.map.toggle}`) || toggleText.test(item.textContent.trim())),
    );
  }
}
