import { findAncestor, focusedElement } from '../dom/flat-tree.ts';
import { elementAt } from '../dom/hit-test.ts';
import { unusable } from './error.ts';
import { describe, findOne, type Query } from './find.ts';
import { confirmPress, guardPress, pointFor } from './pointer.ts';

/** The temporary access key. No keyboard has this character, so no page uses it. */
const KEY = '\u2603';
const [ALT, CONTROL] = [1, 2];
const ARMED_MS = 5000;

let armed: { element: Element; disarm: AbortController; wasClicked: boolean } | undefined;

/**
 * Prepares a click by key, because a mouse press in a window's active tab raises that window. The element gets a
 * temporary access key, with which the browser sends it a trusted click. The press before that click is synthetic.
 */
export function armKeyClick(query: Query): { key: string; modifiers: number } {
  armed?.disarm.abort();
  const { x, y } = pointFor(findOne(query));
  const element = findAncestor(elementAt({ x, y }), (box) => box instanceof HTMLElement) as HTMLElement;
  const own: NonNullable<typeof armed> = (armed = { element, disarm: new AbortController(), wasClicked: false });
  const { signal } = own.disarm;
  const earlier = element.getAttribute('accesskey');
  signal.addEventListener('abort', () =>
    earlier === null ? element.removeAttribute('accesskey') : element.setAttribute('accesskey', earlier),
  );
  addEventListener('click', () => (own.wasClicked = true), { capture: true, signal });
  setTimeout(() => own.disarm.abort(), ARMED_MS);
  element.accessKey = KEY;
  // An access key goes to the frame that has the focus.
  if (window !== top) focus();
  const at = { bubbles: true, cancelable: true, composed: true, clientX: x, clientY: y, view: window, detail: 1 };
  for (const [step, buttons] of Object.entries({ down: 1, up: 0 })) {
    element.dispatchEvent(
      new PointerEvent(`pointer${step}`, { ...at, buttons, pointerId: 1, pointerType: 'mouse', isPrimary: true }),
    );
    element.dispatchEvent(new MouseEvent(`mouse${step}`, { ...at, buttons }));
  }
  return { key: KEY, modifiers: navigator.platform.startsWith('Mac') ? ALT | CONTROL : ALT };
}

export function focusLink(query: Query): void {
  const link = findOne(query).closest('a')!;
  if (window !== top) focus();
  guardPress(link);
  link.focus();
  if (focusedElement() !== link) throw unusable(`${describe(link)} takes no key. Add --trusted for the mouse.`);
}

export function confirmKeyClick(): void {
  const own = armed;
  armed = undefined;
  own?.disarm.abort();
  confirmPress();
  // An element that the press removed would get no click from a mouse either.
  if (own?.element.isConnected && !own.wasClicked)
    throw unusable(`${describe(own.element)} took no click from a key. Add --trusted for the mouse.`);
}
