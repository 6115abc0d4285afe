import type { ScrollView } from '../../../contract/page/act.ts';
import { isVisible } from './aria.ts';
import { describe, findOne, rootsUnder, type Query } from './find.ts';
import { parentOf } from './flat-tree.ts';
import { Refusal } from './refusal.ts';

export type Way = 'up' | 'down' | 'left' | 'right' | 'top' | 'bottom';

/** Of a screen, so that the next one overlaps it. */
const STEP = 0.85;
const DRAW_MS = 1000;

export const documentScroller = (): Element => document.scrollingElement ?? document.documentElement;

/** What a scroll makes a page load begins only once it is drawn. A frame that is out of sight never is. */
export function drawn(): Promise<void> {
  return new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(() => resolve()));
    setTimeout(resolve, DRAW_MS);
  });
}

export function scrolls(element: Element, across: boolean): boolean {
  const room = across ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
  return (
    room > 1 &&
    (element === documentScroller() ||
      /auto|scroll/.test(getComputedStyle(element)[across ? 'overflowX' : 'overflowY']))
  );
}

/** That of an element, else the page's own, else the largest panel: an app's shell seldom scrolls itself. */
export function scrollerFor(query: Query | null, across: boolean): Element {
  for (let at = query && findOne(query); at; at = parentOf(at)) if (scrolls(at, across)) return at;
  if (query || scrolls(documentScroller(), across)) return documentScroller();
  const areaOf = ({ clientWidth, clientHeight }: Element): number => clientWidth * clientHeight;
  const panels = rootsUnder().flatMap((root) => [...root.querySelectorAll('*')].filter((one) => scrolls(one, across)));
  return panels.toSorted((one, other) => areaOf(other) - areaOf(one))[0] ?? documentScroller();
}

function viewOf(scroller: Element): ScrollView {
  const { scrollLeft, scrollTop, scrollWidth, scrollHeight, clientWidth, clientHeight } = scroller;
  return {
    scroller: scroller === documentScroller() ? 'the page' : scroller.localName + (scroller.id && `#${scroller.id}`),
    x: Math.round(scrollLeft),
    y: Math.round(scrollTop),
    max_x: scrollWidth - clientWidth,
    max_y: scrollHeight - clientHeight,
  };
}

export const scrollState = (query: Query | null): ScrollView => viewOf(scrollerFor(query, false));

export async function scroll(
  query: Query | null,
  way: Way,
  pixels: number | null,
): Promise<ScrollView & { moved: boolean }> {
  const across = way === 'left' || way === 'right';
  const scroller = scrollerFor(query, across);
  const before = viewOf(scroller);
  const screen = across ? scroller.clientWidth : scroller.clientHeight;
  const far = way === 'top' || way === 'bottom' ? scroller.scrollHeight : (pixels ?? Math.round(screen * STEP));
  scroller.scrollBy({
    [across ? 'left' : 'top']: ['up', 'top', 'left'].includes(way) ? -far : far,
    behavior: 'instant',
  });
  await drawn();
  const after = viewOf(scroller);
  return { ...after, moved: after.x !== before.x || after.y !== before.y };
}

export async function showElement(query: Query): Promise<string> {
  const element = findOne(query);
  if (!isVisible(element)) throw new Refusal('element_unusable', `${describe(element)} is not visible.`);
  element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  await drawn();
  return describe(element);
}
