import { confirmPress, guardPress, pointFor } from './hit-test.ts';
import { describe, findOne, type Query } from './find.ts';
import { elementAt, focused, parentOf } from './flat-tree.ts';
import { Refusal } from './refusal.ts';

/** No keyboard has it, so no page uses it. */
const KEY = '\u2603';
const [ALT, CONTROL] = [1, 2];
const ARMED_MS = 5000;

let armed: { element: Element; disarm: AbortController; wasClicked: boolean } | undefined;

/**
 * A mouse press in a window's front tab raises that window, and a key does not. So the element is lent an access key,
 * with which the browser gives it a trusted click. The press that leads up to the click is played by script.
 */
export function armKeyClick(query: Query): { key: string; modifiers: number } {
  armed?.disarm.abort();
  const point = pointFor(findOne(query));
  let element = elementAt(point)!;
  while (!(element instanceof HTMLElement)) element = parentOf(element)!;
  const own: NonNullable<typeof armed> = (armed = { element, disarm: new AbortController(), wasClicked: false });
  const { signal } = own.disarm;
  const [earlier, target] = [element.getAttribute('accesskey'), element];
  signal.addEventListener('abort', () =>
    earlier === null ? target.removeAttribute('accesskey') : target.setAttribute('accesskey', earlier),
  );
  addEventListener('click', () => (own.wasClicked = true), { capture: true, signal });
  setTimeout(() => own.disarm.abort(), ARMED_MS);
  element.accessKey = KEY;
  // An access key goes to the frame that has the focus.
  if (window !== top) focus();
  const at = {
    bubbles: true,
    cancelable: true,
    composed: true,
    clientX: point.x,
    clientY: point.y,
    view: window,
    detail: 1,
  };
  for (const [step, buttons] of [
    ['down', 1],
    ['up', 0],
  ] as const) {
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
  if (focused() !== link)
    throw new Refusal('element_unusable', `${describe(link)} takes no key. Add --trusted for the mouse.`);
}

export function confirmKeyClick(): void {
  const own = armed;
  armed = undefined;
  own?.disarm.abort();
  confirmPress();
  // One that the press removed gets no click from a mouse either.
  if (own?.element.isConnected && !own.wasClicked)
    throw new Refusal(
      'element_unusable',
      `${describe(own.element)} took no click from a key. Add --trusted for the mouse.`,
    );
}
