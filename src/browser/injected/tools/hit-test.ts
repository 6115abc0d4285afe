import { isVisible } from './aria.ts';
import { describe, findOne, type Query } from './find.ts';
import { closest, elementAt, parentOf } from './flat-tree.ts';
import { Refusal } from './refusal.ts';

export interface Point {
  x: number;
  y: number;
}

const PRESS_EVENTS = [
  'pointerdown',
  'mousedown',
  'pointerup',
  'mouseup',
  'click',
  'auxclick',
  'dblclick',
  'contextmenu',
];
/** Should the engine die between aim and click, the page is the person's again after this long. */
const GUARD_MS = 5000;
/** One of these inside a link takes a click for itself. */
const CONTROLS = 'a[href],button,input,select,textarea,label,summary,[role=button],[role=checkbox],[onclick]';
const WIDGET_LEVELS = 2;
/** Where in an element's box a click is tried: the middle first. */
const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
] as const;

const labelsOf = (element: Element): Element[] => [...((element as HTMLInputElement).labels ?? [])];

/** Whether a press on `hit` is one on `element`. Text that is slotted into an element is hit as its host. */
function reaches(hit: Element | null, element: Element): boolean {
  if (hit?.shadowRoot?.contains(element) && element.querySelector('slot')) return true;
  const own = [element, ...labelsOf(element)];
  return !!closest(hit, (at) => own.includes(at));
}

function pointsOn(element: Element): Point[] {
  return [...element.getClientRects()].flatMap((box) => {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width <= 0 || height <= 0) return [];
    return SPOTS.map(([across, down]) => ({ x: left + width * across, y: top + height * down }));
  });
}

export function assertEnabled(element: Element): void {
  if (element.matches(':disabled') || element.closest('[aria-disabled=true]'))
    throw new Refusal('element_unusable', `${describe(element)} is disabled.`);
}

/** A point at which the pointer reaches the element, which is scrolled to if need be. */
export function pointFor(element: Element): Point {
  // A styled checkbox is hidden behind its label.
  const faces = [element, ...labelsOf(element)].filter(isVisible);
  const freePoint = (): Point | undefined => faces.flatMap(pointsOn).find((at) => reaches(elementAt(at), element));
  let point = freePoint();
  if (!point) faces[0]?.scrollIntoView({ block: 'center', inline: 'center', behavior: 'instant' });
  if ((point ??= freePoint())) return point;
  const [middle] = faces.flatMap(pointsOn);
  const cover = middle && elementAt(middle);
  if (!cover) throw new Refusal('element_unusable', `${describe(element)} is not visible.`);
  throw new Refusal('element_covered', `${describe(element)} is covered by ${describe(cover)}.`);
}

/** For typing. What lies over a field is often its own widget's placeholder, which is no cover. */
export function assertUncovered(element: Element): void {
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  let widget = element;
  for (let level = 0; level < WIDGET_LEVELS && parentOf(widget)?.matches('body,html') === false; level++)
    widget = parentOf(widget)!;
  const cover = pointsOn(element).map(elementAt)[0];
  if (cover && !(reaches(cover, widget) && getComputedStyle(cover).position !== 'fixed')) pointFor(element);
}

let guard: { lift: AbortController; stray?: string; hasLanded?: boolean } | undefined;

/** The page can move between our look and the press. A press that lands elsewhere is kept from it. */
export function guardPress(element: Element): void {
  guard?.lift.abort();
  const own: NonNullable<typeof guard> = (guard = { lift: new AbortController() });
  const check = (event: Event): void => {
    if (!event.isTrusted) return;
    own.hasLanded = !own.stray && reaches(event.composedPath()[0] as Element, element);
    if (own.hasLanded) return own.lift.abort();
    own.stray ??= `${describe(element)} moved, and ${describe(event.composedPath()[0] as Element)} was in its place.`;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of PRESS_EVENTS) addEventListener(type, check, { capture: true, signal: own.lift.signal });
  setTimeout(() => own.lift.abort(), GUARD_MS);
}

export interface Aim extends Point {
  what: string;
  scrolled?: boolean;
  /** It is a link to a new tab. */
  opensTab?: boolean;
}

export function aim(query: Query, toPress: boolean): Aim {
  const element = findOne(query);
  if (toPress) assertEnabled(element);
  const { x, y } = element.getBoundingClientRect();
  const point = pointFor(element);
  const box = element.getBoundingClientRect();
  if (toPress) guardPress(element);
  const opensTab = !!element.closest(CONTROLS)?.matches('a[href][target=_blank]');
  return { ...point, what: describe(element), scrolled: box.x !== x || box.y !== y, opensTab };
}

/** Once the guard has ended: whether that was by a press on its element. */
export async function pressLands(): Promise<boolean> {
  const own = guard;
  if (own?.lift.signal.aborted === false)
    await new Promise((resolve) => own.lift.signal.addEventListener('abort', resolve));
  return !!own?.hasLanded;
}

/** Ends the guard, and refuses if it had to stop the press. */
export function confirmPress(): void {
  const stray = guard?.stray;
  guard?.lift.abort();
  guard = undefined;
  if (stray) throw new Refusal('element_covered', `${stray} Nothing was clicked.`);
}

export function describeAt(point: Point): string {
  const hit = elementAt(point);
  if (hit) return describe(hit);
  throw new Refusal(
    'element_not_found',
    `${point.x}, ${point.y} is outside the ${innerWidth} × ${innerHeight} viewport.`,
  );
}
