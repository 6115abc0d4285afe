import { ancestors, childNodes, children, isElement, isText, openShadowRoots, parentOf } from '../dom/flat-tree.ts';
import { TEXT_FILTER } from './types.ts';

// DOM queries on the flat tree. On a page with no shadow roots, each one is the browser's native query.

interface Shadows {
  roots: ShadowRoot[];
  /** The elements whose rendered content differs from their DOM children: hosts, slots and their ancestors. */
  mixed: Set<Element>;
}

let cached: Shadows | undefined;

/** The page's shadow roots, cached for one call from the engine, during which the page cannot change. */
export function shadows(): Shadows {
  if (cached) return cached;
  queueMicrotask(() => (cached = undefined));
  const roots = openShadowRoots();
  const hostsAndSlots = roots.flatMap((root) => [root.host, ...root.querySelectorAll('slot')]);
  return (cached = { roots, mixed: new Set(hostsAndSlots.flatMap(ancestors)) });
}

/** The nodes after an element: its later siblings, and then those of each ancestor. */
export function nodesAfter(element: Element): Node[] {
  return ancestors(element)
    .slice(0, -1)
    .flatMap((inner) => {
      const siblings = childNodes(parentOf(inner)!);
      return siblings.slice(siblings.indexOf(inner) + 1);
    });
}

export function closest(element: Element, selector: string): HTMLElement | undefined {
  if (shadows().roots.length === 0) return element.closest<HTMLElement>(selector) ?? undefined;
  return ancestors(element).find((one) => one.matches(selector));
}

export function contains(outer: Element, inner: Element | null | undefined): boolean {
  if (!inner || outer.contains(inner)) return !!inner;
  return shadows().mixed.has(outer) && ancestors(inner).includes(outer as HTMLElement);
}

export const boxAround = (one: Element, other: Element): HTMLElement =>
  ancestors(one).find((box) => contains(box, other))!;

/** Whether `later` starts after `earlier` does. */
export function follows(later: Element, earlier: Element): boolean {
  if (later.getRootNode() === earlier.getRootNode())
    return !!(earlier.compareDocumentPosition(later) & Node.DOCUMENT_POSITION_FOLLOWING);
  const box = boxAround(later, earlier) as HTMLElement | undefined;
  if (!box || box === earlier) return !!box;
  const position = (element: Element): number => children(box).findIndex((child) => contains(child, element));
  return position(later) > position(earlier);
}

/** All matches in document order. A selector cannot cross a shadow boundary, so it is tried within each root. */
export function all<Found extends HTMLElement>(selector: string, within: ParentNode = document): Found[] {
  const found = [...within.querySelectorAll<Found>(selector)];
  const { roots, mixed } = shadows();
  const outer = within instanceof Element ? within : undefined;
  if (outer && !mixed.has(outer)) return found;
  const inner = roots.flatMap((root) => [...root.querySelectorAll<Found>(selector)]);
  const more = inner.filter((one) => !outer || (!outer.contains(one) && contains(outer, one)));
  return more.length === 0 ? found : [...found, ...more].toSorted((one, other) => (follows(one, other) ? 1 : -1));
}

/** An element's `textContent`, without that of the elements in `omitted`. */
export function textIn(element: Element, omitted: Element[] = []): string {
  if (omitted.includes(element)) return '';
  if (!shadows().mixed.has(element) && !omitted.some((one) => element.contains(one))) return element.textContent;
  const textOf = (child: Node): string =>
    isElement(child) && child.localName !== 'style' ? textIn(child, omitted) : isText(child) ? child.data : '';
  return childNodes(element).map(textOf).join('');
}

/** The rendered matches of a site's selector. After in-app navigation, a site may keep the last page, hidden. */
export function shown<Found extends HTMLElement>(selector: string, root: ParentNode = document): Found[] {
  const [css, text] = selector.split(TEXT_FILTER) as [string, string?];
  const pattern = text && new RegExp(text.slice(0, -1), 'i');
  return all<Found>(css, root).filter(
    (element) => (!pattern || pattern.test(element.textContent.trim())) && element.checkVisibility(),
  );
}

export const inheritedAttribute = (element: Element, attribute: string | null): string | null =>
  attribute && (closest(element, `[${attribute}]`)?.getAttribute(attribute) ?? null);
