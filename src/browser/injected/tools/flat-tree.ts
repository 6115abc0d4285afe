/** The tree that is drawn: open shadow roots in place of their hosts' children, and slots filled. */
export function eachChild(element: Element, visit: (child: Node) => void): void {
  const tag = element.localName;
  const assigned = tag === 'slot' ? (element as HTMLSlotElement).assignedNodes() : [];
  if (assigned.length > 0) return assigned.forEach(visit);
  for (let child = (element.shadowRoot ?? element).firstChild; child; child = child.nextSibling) visit(child);
}

export function parentOf(node: Element | Text): Element | null {
  return node.assignedSlot ?? node.parentElement ?? (node.parentNode as ShadowRoot | null)?.host ?? null;
}

export function closest(start: Element | null, matches: (element: Element) => unknown): Element | undefined {
  for (let element = start; element; element = parentOf(element)) if (matches(element)) return element;
  return undefined;
}

export const isWithin = (element: Element | null, outer: Element): boolean =>
  !!closest(element, (one) => one === outer);

export const isElement = (node: Node): node is Element => node.nodeType === Node.ELEMENT_NODE;
export const isText = (node: Node): node is Text => node.nodeType === Node.TEXT_NODE;

/** An element with `display: contents` has no box, but its children are drawn. */
export function isDrawn(element: Element): boolean {
  if (element.checkVisibility()) return true;
  const parent = parentOf(element);
  return getComputedStyle(element).display === 'contents' && !!parent && isDrawn(parent);
}

/** What these hold is never drawn as text. */
export const OPAQUE = new Set(
  'script style noscript template head textarea select iframe canvas video audio object'.split(' '),
);

export const isFolded = (element: Element): boolean => element.localName === 'details' && !element.hasAttribute('open');

export const flowsInline = (display: string): boolean => display.startsWith('inline') || display === 'contents';

export const pageRoot = (): Element => document.body ?? document.documentElement;

export function isInViewport({ top, left, bottom, right }: DOMRect): boolean {
  return bottom >= 0 && right >= 0 && top < innerHeight && left < innerWidth;
}

/** The topmost element at a point, through shadow roots. */
export function elementAt({ x, y }: { x: number; y: number }): Element | null {
  let hit = document.elementFromPoint(x, y);
  for (let inner; (inner = hit?.shadowRoot?.elementFromPoint(x, y)) && inner !== hit;) hit = inner;
  return hit;
}

/** The element that has the keyboard's focus, through shadow roots. */
export function focused(): Element | null {
  let found = document.activeElement;
  while (found?.shadowRoot?.activeElement) found = found.shadowRoot.activeElement;
  return found === document.body && !document.body.isContentEditable ? null : found;
}

export const squeezed = (text: string | null): string => (text ?? '').replaceAll(/\s+/g, ' ').trim();

export const shortened = (text: string, most = 60): string =>
  text.length > most ? `${text.slice(0, most - 1).toWellFormed()}…` : text;
