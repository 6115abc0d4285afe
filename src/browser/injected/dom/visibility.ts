import { parentOf } from './flat-tree.ts';

export const NEVER_RENDERED = new Set('script style noscript template head link meta'.split(' '));
/** Elements whose children are never rendered as text. */
export const OPAQUE = new Set([...NEVER_RENDERED, ...'textarea select iframe canvas video audio object'.split(' ')]);

/** Whether an element has a box, and is not hidden by `visibility`. */
export const isVisible = (element: Element): boolean => element.checkVisibility({ visibilityProperty: true });

/** Whether an element takes part in layout. One with `display: contents` has no box, but its children are rendered. */
export function isRendered(element: Element): boolean {
  if (element.checkVisibility()) return true;
  const parent = parentOf(element);
  return getComputedStyle(element).display === 'contents' && !!parent && isRendered(parent);
}

export const isClosedDetails = (element: Element): boolean =>
  element.localName === 'details' && !element.hasAttribute('open');

export const flowsInline = (display: string): boolean => display.startsWith('inline') || display === 'contents';

export const isInViewport = ({ top, left, bottom, right }: DOMRect): boolean =>
  bottom >= 0 && right >= 0 && top < innerHeight && left < innerWidth;
