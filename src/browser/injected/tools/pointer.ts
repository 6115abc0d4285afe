import { findAncestor, parentOf } from '../dom/flat-tree.ts';
import { elementAt, type Point } from '../dom/hit-test.ts';
import { isVisible } from '../dom/visibility.ts';
import { PageToolError, unusable } from './error.ts';
import { describe, findOne, type Query } from './find.ts';
import { hideModifier, mayOpenTab, showModifier } from './new-tabs.ts';

const PRESS_EVENTS = 'pointerdown mousedown pointerup mouseup click auxclick dblclick contextmenu'.split(' ');
/** The press guard's timeout, which gives the page back to the user if the engine dies before it clicks. */
const GUARD_MS = 5000;
const WIDGET_LEVELS = 2;
/** The points to try in an element's box, as fractions of its size, starting with the centre. */
const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
] as const;
/** Where to scroll an element to, in the order tried. A header or a footer may cover even the middle of the page. */
const PLACES = ['center', 'end', 'start'] as const;
type Place = (typeof PLACES)[number];

const labelsOf = (element: Element): Element[] => [...((element as HTMLInputElement).labels ?? [])];

/** Whether a press on `hit` reaches `element`. A hit on slotted text reports the shadow host. */
function reaches(hit: Element | null, element: Element): boolean {
  if (hit?.shadowRoot?.contains(element) && element.querySelector('slot')) return true;
  const own = [element, ...labelsOf(element)];
  return !!findAncestor(hit, (at) => own.includes(at));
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
    throw unusable(`${describe(element)} is disabled.`);
}

/** The element and its labels, since a styled checkbox is hidden behind its label. */
const surfacesOf = (element: Element): Element[] => [element, ...labelsOf(element)].filter(isVisible);

const scrollTo = (element: Element, block: Place): void =>
  surfacesOf(element)[0]?.scrollIntoView({ block, inline: 'center', behavior: 'instant' });

/** A point at which the pointer reaches the element, after scrolling if necessary. */
export function pointFor(element: Element): Point {
  const surfaces = surfacesOf(element);
  const freePoint = (): Point | undefined => surfaces.flatMap(pointsOn).find((at) => reaches(elementAt(at), element));
  for (const place of [undefined, ...PLACES]) {
    if (place) scrollTo(element, place);
    const point = freePoint();
    if (point) return point;
  }
  scrollTo(element, 'center');
  const [middle] = surfaces.flatMap(pointsOn);
  const cover = middle && elementAt(middle);
  if (!cover) throw unusable(`${describe(element)} is not visible.`);
  throw new PageToolError('element_covered', `${describe(element)} is covered by ${describe(cover)}.`);
}

/** Refuses to type in a covered field. An overlay from the field's own widget, such as a placeholder, is allowed. */
export function assertUncovered(element: Element): void {
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  let widget = element;
  for (let level = 0; level < WIDGET_LEVELS && parentOf(widget)?.matches('body,html') === false; level++)
    widget = parentOf(widget)!;
  const cover = pointsOn(element).map(elementAt)[0];
  if (cover && !(reaches(cover, widget) && getComputedStyle(cover).position !== 'fixed')) pointFor(element);
}

let guard: { ending: AbortController; stray?: string; hasLanded?: boolean } | undefined;

/** Blocks a press that misses `element`, because the page can move between aiming and pressing. */
export function guardPress(element: Element): void {
  guard?.ending.abort();
  const own: NonNullable<typeof guard> = (guard = { ending: new AbortController() });
  const check = (event: Event): void => {
    if (!event.isTrusted) return;
    own.hasLanded = !own.stray && reaches(event.composedPath()[0] as Element, element);
    if (own.hasLanded) return own.ending.abort();
    own.stray ??= `${describe(element)} moved, and ${describe(event.composedPath()[0] as Element)} was in its place.`;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  for (const type of PRESS_EVENTS) addEventListener(type, check, { capture: true, signal: own.ending.signal });
  setTimeout(() => own.ending.abort(), GUARD_MS);
}

export interface Aim extends Point {
  what: string;
  scrolled?: boolean;
  /** The modifiers to release the button with, which keep a new tab in the background. */
  modifiers: number;
}

/** What the pointer is about to do. A `click` is one plain click with the left button, and a `press` is any other. */
export type Purpose = 'hover' | 'press' | 'click';

const modifiersFor = (purpose: Purpose, point: Point): number =>
  purpose === 'click' && mayOpenTab(elementAt(point)!) ? hideModifier() : 0;

/** Finds where to point at an element. In a frame, `others` are more such points, in case an outer frame covers it. */
export function aim(query: Query, purpose: Purpose): Aim & { others: Point[] } {
  const element = findOne(query);
  if (purpose !== 'hover') assertEnabled(element);
  const { x, y } = element.getBoundingClientRect();
  const point = pointFor(element);
  const box = element.getBoundingClientRect();
  const hit = elementAt(point);
  const others = window === top ? [] : pointsOn(element).filter((other) => elementAt(other) === hit);
  if (purpose !== 'hover') guardPress(element);
  const scrolled = box.x !== x || box.y !== y;
  return { ...point, others, what: describe(element), scrolled, modifiers: modifiersFor(purpose, point) };
}

/** Scrolls an element to a place, in its own frame and in those around it. */
export const scrollToPlace = (query: Query, place: Place): void => scrollTo(findOne(query), place);

export const isHovered = (): boolean => document.documentElement.matches('html:hover');

/** Waits for the guard to end, and returns whether a press reached its element. False if there is none to wait for. */
export async function pressLands(): Promise<boolean> {
  const own = guard;
  if (!own || own.ending.signal.aborted) return false;
  await new Promise((resolve) => own.ending.signal.addEventListener('abort', resolve));
  return !!own.hasLanded;
}

/** Ends the guard, and throws if the guard had to block the press. */
export function confirmPress(): void {
  const stray = guard?.stray;
  guard?.ending.abort();
  guard = undefined;
  showModifier();
  if (stray) throw new PageToolError('element_covered', `${stray} Nothing was clicked.`);
}

export function aimAtPoint(point: Point, purpose: Purpose): Aim {
  const hit = elementAt(point);
  if (hit) return { ...point, what: describe(hit), modifiers: modifiersFor(purpose, point) };
  throw new PageToolError(
    'element_not_found',
    `${point.x}, ${point.y} is outside the ${innerWidth} × ${innerHeight} viewport.`,
  );
}
