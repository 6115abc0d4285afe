import type { Box } from '../../../../contract/page/read-views.ts';
import { ancestors, findAncestor } from '../../dom/flat-tree.ts';
import { elementAt } from '../../dom/hit-test.ts';
import { isVisible } from '../../dom/visibility.ts';
import { unusable } from '../error.ts';
import { describe, findOne, type Query } from '../find.ts';
import { refOf } from '../refs.ts';
import { documentScroller, scrolls } from '../scroll.ts';

/** The one pane that is being captured, and the original scroll positions of that pane and its ancestors. */
let open: { pane: Element; scrollPositions: [Element, number, number][] } | undefined;

export function assertVisible(query: Query): void {
  const element = findOne(query);
  const { width, height } = element.getBoundingClientRect();
  if (!isVisible(element) || width * height === 0) throw unusable(`${describe(element)} is not shown.`);
}

export function openPane(query: Query) {
  assertVisible(query);
  const element = findOne(query);
  const isPane = (one: Element): boolean => one !== document.documentElement && scrolls(one, false);
  const pane = findAncestor(element, isPane) ?? element;
  open = { pane, scrollPositions: ancestors(pane).map((box) => [box, box.scrollLeft, box.scrollTop]) };
  pane.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  const id = pane.id ? `#${pane.id}` : [...pane.classList].map((name) => `.${name}`).join('');
  return {
    container: `${pane.localName}${id}`,
    ref: refOf(pane),
    scroll_width: pane.scrollWidth,
    scroll_height: pane.scrollHeight,
    client_width: pane.clientWidth,
    client_height: pane.clientHeight,
  };
}

/** The bottom edge of a sticky or fixed header that covers `top`. With no such header, `top` itself. */
function coveredUntil(pane: Element, x: number, top: number): number {
  const sticks = (one: Element): boolean => /sticky|fixed/.test(getComputedStyle(one).position);
  const header = findAncestor(elementAt({ x, y: top + 1 }), (one) => sticks(one) || one === pane);
  const bottom = header && !header.contains(pane) ? header.getBoundingClientRect().bottom : top;
  return bottom < top + Math.min(pane.clientHeight, innerHeight) / 2 ? bottom : top;
}

/** Scrolls the pane's content into view from `offset` down, and returns the part of the viewport that shows it. */
export function showPaneFrom(offset: number): Box {
  const { pane } = open!;
  const edge = (): number => pane.getBoundingClientRect().top + pane.clientTop;
  const x = pane.getBoundingClientRect().left + pane.clientLeft;
  // A pane that is laid out from the bottom scrolls through negative offsets.
  pane.scrollTo({ top: -pane.scrollHeight, behavior: 'instant' });
  const origin = pane.scrollTop;
  const lineAt = (): number => edge() + offset - (pane.scrollTop - origin);
  const scrollFor = (inset: number): void => {
    pane.scrollTo({ top: origin + offset - inset, behavior: 'instant' });
    const isOutside = lineAt() < inset || edge() + pane.clientHeight > innerHeight;
    if (isOutside) documentScroller().scrollBy({ top: lineAt() - inset, behavior: 'instant' });
  };
  scrollFor(0);
  const top = Math.max(0, edge());
  if (offset > 0) scrollFor(coveredUntil(pane, x + pane.clientWidth / 2, top) - top);
  const y = lineAt();
  return {
    x,
    y,
    width: Math.min(pane.clientWidth, innerWidth - x),
    height: Math.min(edge() + pane.clientHeight, innerHeight) - y,
  };
}

export function closePane(): void {
  for (const [element, left, top] of open?.scrollPositions ?? []) element.scrollTo({ left, top, behavior: 'instant' });
  open = undefined;
}
