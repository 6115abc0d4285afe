import type { Box } from '../../../../contract/page/read-views.ts';
import { isVisible } from '../aria.ts';
import { describe, findOne, type Query } from '../find.ts';
import { closest, elementAt, parentOf } from '../flat-tree.ts';
import { refOf } from '../refs.ts';
import { Refusal } from '../refusal.ts';
import { documentScroller, scrolls } from '../scroll.ts';

/** The pane that is being pictured, and where it and those around it were scrolled to. Only one is at a time. */
let open: { pane: Element; places: [Element, number, number][] } | undefined;

export function assertDrawn(query: Query): void {
  const element = findOne(query);
  const { width, height } = element.getBoundingClientRect();
  if (!isVisible(element) || width * height === 0)
    throw new Refusal('element_unusable', `${describe(element)} is not shown.`);
}

export function openPane(query: Query) {
  assertDrawn(query);
  const element = findOne(query);
  const isPane = (one: Element): boolean => one !== document.documentElement && scrolls(one, false);
  const pane = closest(element, isPane) ?? element;
  open = { pane, places: [] };
  for (let one: Element | null = pane; one; one = parentOf(one)) open.places.push([one, one.scrollLeft, one.scrollTop]);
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

/** How far down a sticky or fixed header reaches over `top`. */
function coveredUntil(pane: Element, x: number, top: number): number {
  const sticks = (one: Element): boolean => /sticky|fixed/.test(getComputedStyle(one).position);
  const header = closest(elementAt({ x, y: top + 1 }), (one) => sticks(one) || one === pane);
  const bottom = header && !header.contains(pane) ? header.getBoundingClientRect().bottom : top;
  return bottom < top + Math.min(pane.clientHeight, innerHeight) / 2 ? bottom : top;
}

/** Brings the pane's content into view from `offset` down, and says which part of the viewport then shows it. */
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
  for (const [element, left, top] of open?.places ?? []) element.scrollTo({ left, top, behavior: 'instant' });
  open = undefined;
}
