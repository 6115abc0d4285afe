import type { ScrollView } from '../../../contract/page/act.ts';
import { allRoots, findAncestor } from '../dom/flat-tree.ts';
import { isVisible } from '../dom/visibility.ts';
import { unusable } from './error.ts';
import { describe, findOne, type Query } from './find.ts';

export type Direction = 'up' | 'down' | 'left' | 'right' | 'top' | 'bottom';

/** The default scroll distance as a fraction of a screen, so that consecutive screens overlap. */
const STEP = 0.85;
const DRAW_MS = 1000;

export const documentScroller = (): Element => document.scrollingElement ?? document.documentElement;

export const pageExtent = () => ({ height: documentScroller().scrollHeight, ratio: devicePixelRatio });

/** Waits for the next paint, which is when lazy loading starts. An off-screen frame never paints, hence the timeout. */
export function nextPaint(): Promise<void> {
  return new Promise((resolve) => {
    requestAnimationFrame(() => requestAnimationFrame(() => resolve()));
    setTimeout(resolve, DRAW_MS);
  });
}

export function scrolls(element: Element, isHorizontal: boolean): boolean {
  const room = isHorizontal ? element.scrollWidth - element.clientWidth : element.scrollHeight - element.clientHeight;
  return (
    room > 1 &&
    (element === documentScroller() ||
      /auto|scroll/.test(getComputedStyle(element)[isHorizontal ? 'overflowX' : 'overflowY']))
  );
}

/** What to scroll: the element's scroller, else the page, else the largest pane, since app shells seldom scroll. */
export function scrollerFor(query: Query | null, isHorizontal: boolean): Element {
  const own = findAncestor(query && findOne(query), (box) => scrolls(box, isHorizontal));
  if (own) return own;
  if (query || scrolls(documentScroller(), isHorizontal)) return documentScroller();
  const areaOf = ({ clientWidth, clientHeight }: Element): number => clientWidth * clientHeight;
  const panels = allRoots().flatMap((root) =>
    [...root.querySelectorAll('*')].filter((one) => scrolls(one, isHorizontal)),
  );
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
  direction: Direction,
  pixels: number | null,
): Promise<ScrollView & { moved: boolean }> {
  const isHorizontal = direction === 'left' || direction === 'right';
  const scroller = scrollerFor(query, isHorizontal);
  const before = viewOf(scroller);
  const screen = isHorizontal ? scroller.clientWidth : scroller.clientHeight;
  const far =
    direction === 'top' || direction === 'bottom' ? scroller.scrollHeight : (pixels ?? Math.round(screen * STEP));
  scroller.scrollBy({
    [isHorizontal ? 'left' : 'top']: ['up', 'top', 'left'].includes(direction) ? -far : far,
    behavior: 'instant',
  });
  await nextPaint();
  const after = viewOf(scroller);
  return { ...after, moved: after.x !== before.x || after.y !== before.y };
}

export async function showElement(query: Query): Promise<string> {
  const element = findOne(query);
  if (!isVisible(element)) throw unusable(`${describe(element)} is not visible.`);
  element.scrollIntoView({ block: 'center', inline: 'nearest', behavior: 'instant' });
  await nextPaint();
  return describe(element);
}
