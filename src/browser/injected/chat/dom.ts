import { elementAt } from '../tools/flat-tree.ts';
import { click } from './any-element.ts';
import { all, closest, contains, parent } from './tree.ts';
import { SAYING, type Layout, type PageMap, type Point } from './types.ts';

/** After in-app navigation a site may keep the last page in the document, hidden. */
export function shown<Found extends HTMLElement>(selector: string, root: ParentNode = document): Found[] {
  const [css, text] = selector.split(SAYING) as [string, string?];
  const says = text && new RegExp(text.slice(0, -1), 'i');
  return all<Found>(css, root).filter(
    (element) => (!says || says.test(element.textContent.trim())) && element.checkVisibility(),
  );
}

/** The front end whose marker shows or, since a marker can break like any hook, the one of which anything does. */
export function layoutOf({ layouts }: PageMap): Layout {
  if (layouts.length === 1) return layouts[0]!;
  const shows = (...selectors: string[]): boolean => selectors.some((selector) => shown(selector).length > 0);
  return (
    layouts.find(({ marker }) => shows(marker)) ??
    layouts.find(({ composer, send, userText, answer }) => shows(composer, send, userText, answer)) ??
    layouts[0]!
  );
}

export function inherited(element: Element, attribute: string | null): string | null {
  return attribute && (closest(element, `[${attribute}]`)?.getAttribute(attribute) ?? null);
}

/** Text with its line breaks, which `textContent` drops and `innerText` miscounts. */
export function linesOf(root: Node, block: string, skipped?: string): string {
  let text = '';
  let blocks = 0;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (!(node instanceof Element)) text += skipped && node.parentElement?.closest(skipped) ? '' : node.nodeValue;
    else if (node.matches(block)) text += blocks++ > 0 || text ? '\n' : '';
    else if (node.matches('br') && node.nextSibling) text += '\n';
  }
  return text;
}

/** The element's middle, unless something else lies over it. */
export function exposedPoint(element: HTMLElement): Point | null {
  element.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  const { x, y, width, height } = element.getBoundingClientRect();
  const point = { x: x + width / 2, y: y + height / 2 };
  return contains(element, elementAt(point)) ? point : null;
}

/** Menus open on the press and act on the click. No trusted input is let through before the latch is armed. */
export function press(element: HTMLElement | undefined): boolean {
  for (const type of ['pointerdown', 'pointerup'])
    element?.dispatchEvent(new PointerEvent(type, { bubbles: true, cancelable: true, pointerType: 'mouse' }));
  click(element);
  return !!element;
}

/** Scrolls whatever `element` lies in as far down as it goes. */
export function scrollToEnd(element: Element | undefined): void {
  for (let box = element && parent(element); box; box = parent(box))
    box.scrollTo({ top: box.scrollHeight, behavior: 'instant' });
}
