// Reports what a person does in a document. It runs in an isolated world, so the page can neither see nor call it.

import { ancestors } from '../dom/flat-tree.ts';
import { isVisible } from '../dom/visibility.ts';
import { CONTROLS, roleOf } from '../tools/aria.ts';
import { describeTarget, namesOf, type TargetDescription } from '../tools/targets/describe.ts';

/** The name of the binding that takes the reports. The code that injects the bundle declares it. */
declare const SURF_BINDING: string;

export type Gesture =
  | { tool: 'click'; target: TargetDescription; args: { dbl?: true; button?: 'right' } }
  | { tool: 'check' | 'uncheck'; target: TargetDescription; args?: undefined }
  | { tool: 'key'; target: TargetDescription | null; args: { key: string } }
  /** `field` is the same for each change of one field in one document. */
  | { tool: 'type' | 'fill' | 'select' | 'upload'; target: TargetDescription; field: string; values: string[] }
  | { tool: 'skipped'; what: string }
  /** The person has begun something in this frame, which can be looked up before it navigates. */
  | { tool: 'approach' };

export interface WatchReport {
  gesture: Gesture;
  /** What tells this frame from the others. Null in the main frame. */
  frame: { url: string; timeOrigin: number } | null;
}

const DRAG_PX = 12;
/** A click that comes this long after any key or press is from a screen reader or the like. */
const OWN_CLICK_MS = 500;
const TOGGLE = 'input:is([type=checkbox], [type=radio])';
const ONE_LINE = 'input:read-write:not([type^=date], [type=time], [type=month], [type=week])';
/** The controls whose use is reported by the value that it leaves. */
const VALUED = 'select, option, input:is([type=file], [type=range], [type=color])';
const PRESSED_BY_KEY = 'a[href], button, summary, input:is([type=submit], [type=button], [type=reset], [type=image])';
const MODIFIER_KEYS = /^(Shift|Control|Alt|AltGraph|Meta|CapsLock|Tab|Dead|Process|Unidentified|F\d+)$/;

const send = Reflect.get(globalThis, SURF_BINDING) as (report: string) => void;
const stopped = new AbortController();
Reflect.set(globalThis, `${SURF_BINDING}Stop`, () => stopped.abort());

function report(gesture: Gesture): void {
  const frame = window === top ? null : { url: location.href, timeOrigin: performance.timeOrigin };
  send(JSON.stringify({ gesture, frame } satisfies WatchReport));
}

function on<Type extends keyof WindowEventMap>(
  type: Type,
  listener: (event: WindowEventMap[Type], element: Element) => void,
): void {
  const filter = (event: WindowEventMap[Type]): void => {
    const [element] = event.composedPath();
    if (event.isTrusted && element instanceof Element) listener(event, element);
  };
  addEventListener(type, filter, { capture: true, signal: stopped.signal });
}

/** What a press on an element means: the control around it, or else the outermost part that shows a hand. */
function pressedBy(element: Element): Element {
  const around = ancestors(element);
  const control = around.find((up) => CONTROLS.has(roleOf(up)) || up.localName === 'label');
  const hand = around.find((up, at) => isHand(up) && !isHand(around[at + 1]));
  return control ?? hand ?? element;
}
const isHand = (element?: Element): boolean => !!element && getComputedStyle(element).cursor === 'pointer';

/** Whether a press is reported by a field's own event, or is on a label that only gives its field the focus. */
function isImplied(element: Element): boolean {
  const field = element instanceof HTMLLabelElement ? element.control : element;
  if (field?.matches(TOGGLE)) return isVisible(field);
  return !!field && (field.matches(VALUED) || (field !== element && field.matches(':read-write')));
}

/** The press under way. Its element is described at once, since the page may change it before the release. */
let press: { target: TargetDescription | null; x: number; y: number } | undefined;
let lastClicked: TargetDescription | null = null;
let lastInputAt = -Infinity;

on('pointerdown', ({ clientX: x, clientY: y, button }, element) => {
  if (window !== top) report({ tool: 'approach' });
  const pressed = pressedBy(element);
  const target = isImplied(pressed) || pressed.matches('html, body') ? null : describeTarget(pressed);
  if (target && button === 2) report({ tool: 'click', target, args: { button: 'right' } });
  press = button === 0 ? { target, x, y } : undefined;
});

// A menu that acts on the press is gone before the release, and then gets no `click`.
on('pointerup', ({ clientX, clientY }) => {
  const { target = null, x = 0, y = 0 } = press ?? {};
  [press, lastClicked, lastInputAt] = [undefined, target, performance.now()];
  if (!target) return;
  if (Math.hypot(clientX - x, clientY - y) < DRAG_PX) report({ tool: 'click', target, args: {} });
  else if (!target.isField && getSelection()?.isCollapsed) report({ tool: 'skipped', what: 'A drag' });
});

on('dragstart', () => report({ tool: 'skipped', what: 'A drag' }));
on('dblclick', () => lastClicked && report({ tool: 'click', target: lastClicked, args: { dbl: true } }));

on('click', ({ detail }, element) => {
  if (element.matches(TOGGLE)) {
    const tool = (element as HTMLInputElement).checked ? 'check' : 'uncheck';
    if (isVisible(element) || lastClicked === null) report({ tool, target: describeTarget(element) });
  } else if (detail === 0 && performance.now() - lastInputAt > OWN_CLICK_MS && !isImplied(element))
    report({ tool: 'click', target: describeTarget(pressedBy(element)), args: {} });
});

/** Whether a key only edits or moves within a field, whose value is reported anyway. */
function isEditing({ key, ctrlKey, metaKey }: KeyboardEvent, element: Element): boolean {
  if (element.matches(`${VALUED}, ${TOGGLE}`)) return key !== 'Enter' || !element.matches(TOGGLE);
  if (!element.matches(':read-write') || key === 'Escape' || key === 'Enter') return false;
  if (/^Arrow(Up|Down)$/.test(key)) return !element.matches(ONE_LINE) || element.matches('[type=number]');
  return !((ctrlKey || metaKey) && /^[ks]$/.test(key));
}

/** An Enter in an editor, which is reported unless it turns out to add a line. */
let pendingEnter: Gesture | undefined;

function reportPendingEnter(): void {
  if (pendingEnter) report(pendingEnter);
  pendingEnter = undefined;
}

on('keyup', () => {
  lastInputAt = performance.now();
  reportPendingEnter();
});
on('beforeinput', ({ inputType }) => {
  if (/^insert(LineBreak|Paragraph)$/.test(inputType)) pendingEnter = undefined;
});

on('keydown', (event, element) => {
  const { key, ctrlKey, metaKey, altKey, shiftKey, isComposing } = event;
  [lastClicked, lastInputAt] = [null, performance.now()];
  if (isComposing || MODIFIER_KEYS.test(key) || isEditing(event, element)) return;
  const isShortcut = ctrlKey || metaKey;
  if (isShortcut && /^[acflrtw+=0-]$/.test(key)) return;
  const target = element.matches('html, body') ? null : describeTarget(element);
  if (target && !isShortcut && (key === 'Enter' || key === ' ') && element.matches(PRESSED_BY_KEY))
    return report({ tool: 'click', target, args: {} });
  // Outside a field that can be seen, a character may still be part of a password.
  if (/^\S$/u.test(key) && !isShortcut) return report({ tool: 'skipped', what: 'Typing outside a field' });
  const held = [isShortcut && 'cmd', altKey && 'alt', shiftKey && 'shift'].filter(Boolean);
  const gesture: Gesture = { tool: 'key', target, args: { key: [...held, key === ' ' ? 'Space' : key].join('+') } };
  if (key !== 'Enter' || !element.matches(':read-write:not(input)')) return report(gesture);
  pendingEnter = gesture;
  setTimeout(() => event.defaultPrevented && reportPendingEnter());
});

/** The field that is being changed. It is described once, before its value can affect its name. */
let editing: { element: Element; target: TargetDescription } | undefined;
const fieldIds = new WeakMap<Element, string>();

function reportValue(element: Element): void {
  if (editing?.element !== element) editing = { element, target: describeTarget(element) };
  if (!fieldIds.has(element)) fieldIds.set(element, String(Math.random()));
  const change = {
    target: { ...editing.target, isSecret: editing.target.isSecret || namesOf(element).isSecret },
    field: fieldIds.get(element)!,
  };
  if (element instanceof HTMLSelectElement)
    return report({ ...change, tool: 'select', values: [...element.selectedOptions].map(({ label }) => label) });
  if (element.matches('[type=file]')) {
    // A hidden file input is opened by the button that was last clicked.
    const button = !isVisible(element) && lastClicked;
    return report({ ...change, ...(button && { target: button }), tool: 'upload', values: [] });
  }
  const value = (element as Partial<HTMLInputElement>).value ?? (element as HTMLElement).innerText;
  report({ ...change, tool: element.matches(ONE_LINE) ? 'type' : 'fill', values: [value] });
}

on('input', (_, element) => element.matches(TOGGLE) || reportValue(element));
// An editor that handles input by itself cancels it, and then no `input` follows.
on('beforeinput', (event, element) => {
  if ((element as HTMLElement).isContentEditable) setTimeout(() => event.defaultPrevented && reportValue(element));
});
on('paste', (event, element) => {
  if (element.matches(':read-write')) setTimeout(() => event.defaultPrevented && reportValue(element));
});
