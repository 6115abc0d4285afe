import type { Protocol } from 'devtools-protocol';
import { findAncestor, focusedElement } from '../dom/flat-tree.ts';
import { elementAt, type Point } from '../dom/hit-test.ts';
import { unusable } from './error.ts';
import { describe, findOne, type Query } from './find.ts';
import { hideModifier, isMac, mayOpenTab } from './new-tabs.ts';
import { confirmPress, guardPress, pointFor } from './pointer.ts';

type KeyEvent = Protocol.Input.DispatchKeyEventRequest;

/** The temporary access key. No keyboard has this character, so no page uses it. */
const KEY = '\u2603';
const [ALT, CONTROL] = [1, 2];
const ENTER_CODE = 13;
const ARMED_MS = 5000;
const TAKES_ENTER = 'a[href],button,input:is([type=button],[type=submit],[type=image])';
const OWN_ACTION = '[onclick],[role=button],[role=checkbox]';

let armed: { element: Element; disarm: AbortController; wasClicked: boolean } | undefined;

function dispatchPress(element: Element, { x, y }: Point): void {
  const at = { bubbles: true, cancelable: true, composed: true, clientX: x, clientY: y, view: window, detail: 1 };
  for (const [step, buttons] of Object.entries({ down: 1, up: 0 })) {
    element.dispatchEvent(
      new PointerEvent(`pointer${step}`, { ...at, buttons, pointerId: 1, pointerType: 'mouse', isPrimary: true }),
    );
    element.dispatchEvent(new MouseEvent(`mouse${step}`, { ...at, buttons }));
  }
}

/** Gives the element a temporary access key, with which the browser sends it a trusted click. */
function byAccessKey(element: HTMLElement, signal: AbortSignal): KeyEvent[] {
  const earlier = element.getAttribute('accesskey');
  signal.addEventListener('abort', () =>
    earlier === null ? element.removeAttribute('accesskey') : element.setAttribute('accesskey', earlier),
  );
  element.accessKey = KEY;
  return [{ type: 'char', key: KEY, text: KEY, unmodifiedText: KEY, modifiers: isMac() ? ALT | CONTROL : ALT }];
}

/** Clicks the focused link or button with Enter, the only key that can keep a new tab in the background. */
function byEnter(control: Element, signal: AbortSignal): KeyEvent[] {
  const keepFromPage = (event: Event): void => {
    event.stopImmediatePropagation();
    if (focusedElement() !== control && event.type !== 'keyup') event.preventDefault();
  };
  guardPress(control);
  const enter = { windowsVirtualKeyCode: ENTER_CODE, modifiers: hideModifier() };
  for (const type of ['keydown', 'keypress', 'keyup']) addEventListener(type, keepFromPage, { capture: true, signal });
  if (control.localName !== 'a') return [{ ...enter, type: 'char', key: KEY, text: '\r' }];
  return [
    { ...enter, type: 'rawKeyDown', key: 'Enter' },
    { type: 'keyUp', key: KEY },
  ];
}

/**
 * Prepares a click by key, because a mouse press in a window's active tab raises that window. The press before that
 * click is synthetic. Returns the key events that make the click.
 */
export function armKeyClick(query: Query): KeyEvent[] {
  armed?.disarm.abort();
  const named = findOne(query);
  const point = pointFor(named);
  const element = findAncestor(elementAt(point), (box) => box instanceof HTMLElement) as HTMLElement;
  const own: NonNullable<typeof armed> = (armed = { element, disarm: new AbortController(), wasClicked: false });
  const { signal } = own.disarm;
  setTimeout(() => own.disarm.abort(), ARMED_MS);
  // A key goes to the frame that has the focus.
  if (window !== top) focus();
  dispatchPress(element, point);
  addEventListener('click', () => (own.wasClicked = true), { capture: true, signal });
  const control = findAncestor(element, (box) => box.matches(TAKES_ENTER)) as HTMLElement | undefined;
  // Enter clicks the control as a whole, and would pass over a part of it that acts by itself.
  const isWhole = control?.matches('[target=_blank]')
    ? findAncestor(element, (box) => box.matches(`${TAKES_ENTER},${OWN_ACTION}`)) === control
    : control === named;
  if (!control || !isWhole || !mayOpenTab(element)) return byAccessKey(element, signal);
  control.focus({ preventScroll: true });
  return focusedElement() === control ? byEnter(control, signal) : byAccessKey(element, signal);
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
