import { ancestors } from '../dom/flat-tree.ts';
import { centerOf, elementAt, type Point } from '../dom/hit-test.ts';
import { contains } from './query.ts';

/** `click()` for any element. A selector may match an SVG or MathML element, which lacks that method. */
export function click(element: Element | undefined): void {
  if (element instanceof HTMLElement) element.click();
  else element?.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true, composed: true }));
}

/** A synthetic press and click: menus open on the press and act on the click. Trusted input needs an armed latch. */
export function press(element: HTMLElement | undefined): boolean {
  for (const type of ['pointerdown', 'pointerup'])
    element?.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, pointerType: 'mouse' }));
  click(element);
  return !!element;
}

export function hover(element: Element | undefined): void {
  const init = { bubbles: true, cancelable: true, composed: true, pointerType: 'mouse', isPrimary: true };
  for (const type of ['pointerover', 'pointermove']) element?.dispatchEvent(new PointerEvent(type, init));
}

export function pressKey(element: Element | undefined, key: string): void {
  const init = { key, code: key, keyCode: key === 'Escape' ? 27 : 0, bubbles: true, cancelable: true };
  element?.dispatchEvent(new KeyboardEvent('keydown', init));
}

/** Scrolls an element into view and returns its centre, or null if another element covers that point. */
export function uncoveredCenter(element: HTMLElement): Point | null {
  element.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  const point = centerOf(element.getBoundingClientRect());
  return contains(element, elementAt(point)) ? point : null;
}

/** Scrolls each of an element's ancestors to the bottom. */
export function scrollToEnd(element: Element | undefined): void {
  for (const box of ancestors(element ?? null).slice(1)) box.scrollTo({ top: box.scrollHeight, behavior: 'instant' });
}
