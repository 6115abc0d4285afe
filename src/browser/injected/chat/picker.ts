import { innerTextOf } from '../dom/text.ts';
import { isVisible } from '../dom/visibility.ts';
import { press, pressKey } from './input.ts';
import { shown } from './query.ts';
import type { MenuRow, MenuSnapshot, PickerMap } from './types.ts';

/** The visible text nodes in an element. Sites run them together without spaces, and put hidden ones among them. */
function visibleTexts(element: Element): string[] {
  const texts: string[] = [];
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const parent = node.parentElement!;
    const isHidden = parent.closest('.sr-only') || !isVisible(parent);
    if (!isHidden && node.nodeValue!.trim()) texts.push(node.nodeValue!.trim());
  }
  return texts;
}

const has = (item: Element, selector: string): boolean => item.matches(selector) || !!item.querySelector(selector);

/** The site's menu of models and efforts. It is operated with synthetic events: only a send gets real input. */
export class Picker {
  constructor(private readonly map: PickerMap) {}

  get label(): string | null {
    const { trigger } = this;
    return trigger ? visibleTexts(trigger).join(' ').replaceAll(/\s+/g, ' ') : null;
  }

  snapshot(): MenuSnapshot {
    const { sliderItem, map } = this;
    const rowOf = (row: HTMLElement): MenuRow => ({
      label: innerTextOf(row).trim().split('\n')[0]!.trim(),
      isChecked: has(row, map.checked),
      isLocked: has(row, map.locked),
      isUsable: !row.closest('[inert]'),
    });
    const description = sliderItem?.getAttribute('aria-describedby')?.split(' ')[0] ?? '';
    const slider = sliderItem?.querySelector('[role="slider"]');
    const stop = document.getElementById(description)?.textContent ?? slider?.ariaValueText ?? '';
    return {
      label: this.label,
      isOpen: shown(this.map.menu).length > 0,
      rows: this.rows.map(rowOf),
      submenus: this.submenus.map((submenu) => submenu.ariaLabel ?? submenu.textContent),
      slider: slider
        ? {
            label: stop.split(/[,，、]/)[0]!.trim(),
            stop: Number(slider.ariaValueNow),
            lastStop: Number(slider.ariaValueMax),
            isLocked: has(sliderItem!, map.locked),
          }
        : null,
      note: shown('[role="tooltip"]').at(-1)?.textContent.trim() ?? null,
    };
  }

  open(): void {
    press(this.trigger);
  }

  close(): void {
    if (this.map.closesBy === 'trigger') press(this.trigger);
    else pressKey(shown(this.map.menu).at(-1), 'Escape');
  }

  /** Scrolls to the `step`th third of a view. Returns a check that its middle is rendered, or null past the end. */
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

  get rows(): HTMLElement[] {
    const { submenus } = this;
    return this.inMenu(this.map.row).filter((row) => !submenus.includes(row));
  }

  /** The menu item that receives the slider's arrow keys. */
  get sliderItem(): HTMLElement | undefined {
    return this.inMenu('[role="menuitem"]:has([role="slider"])').find((item) => !item.closest('[inert]'));
  }

  /** The items that only open another part of the menu. Other items might do anything, so are never pressed. */
  get submenus(): HTMLElement[] {
    const toggleText = new RegExp(`${this.map.toggleText}|${this.map.moreModels}`, 'i');
    return this.inMenu(`[role="menuitem"], button, ${this.map.toggle}`).filter(
      (item) =>
        !item.closest('[inert]') &&
        (item.matches(`[aria-haspopup="menu"], ${this.map.toggle}`) || toggleText.test(item.textContent.trim())),
    );
  }

  private inMenu(selector: string): HTMLElement[] {
    return shown(`:is(${this.map.menu}) :is(${selector})`);
  }

  private get trigger(): HTMLElement | undefined {
    return shown(this.map.trigger).at(-1);
  }
}
