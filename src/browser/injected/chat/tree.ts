import { eachChild, isElement, isText, parentOf } from '../tools/flat-tree.ts';

/**
 * The DOM's usual questions, asked of the page as it is drawn: with open shadow roots in place of their hosts' children.
 * On a page that has none, each is the browser's own.
 */

interface Shadows {
  roots: ShadowRoot[];
  /** The elements whose drawn content is not simply their DOM children: hosts, slots, and whatever holds one. */
  mixed: Set<Element>;
}

let known: Shadows | undefined;

function findShadows(): Shadows {
  const [roots, mixed] = [[] as ShadowRoot[], new Set<Element>()];
  const search = (root: Document | ShadowRoot): void => {
    for (const element of root.querySelectorAll('*')) {
      if (!element.shadowRoot && !(root !== document && element.localName === 'slot')) continue;
      for (let up: Element | null = element; up && !mixed.has(up); up = parentOf(up)) mixed.add(up);
      if (!element.shadowRoot) continue;
      roots.push(element.shadowRoot);
      search(element.shadowRoot);
    }
  };
  search(document);
  return { roots, mixed };
}

/** Found once for each call to the agent, during which the page cannot change. */
function shadows(): Shadows {
  if (!known) queueMicrotask(() => (known = undefined));
  return (known ??= findShadows());
}

export const shadowRoots = (): ShadowRoot[] => shadows().roots;

export const parent = (node: Element | Text): HTMLElement | null => parentOf(node) as HTMLElement | null;

export function childNodes(element: Element): Node[] {
  const nodes: Node[] = [];
  eachChild(element, (child) => nodes.push(child));
  return nodes;
}

export const children = (element: Element): HTMLElement[] => childNodes(element).filter(isElement) as HTMLElement[];

/** From the element itself outwards. */
export function ancestors(element: Element): HTMLElement[] {
  const found: HTMLElement[] = [];
  for (let up = element as HTMLElement | null; up; up = parent(up)) found.push(up);
  return found;
}

/** All that comes after the element, as its later siblings and then those of each ancestor. */
export function nodesAfter(element: Element): Node[] {
  return ancestors(element)
    .slice(0, -1)
    .flatMap((inner) => {
      const siblings = childNodes(parent(inner)!);
      return siblings.slice(siblings.indexOf(inner) + 1);
    });
}

export function closest(element: Element, selector: string): HTMLElement | undefined {
  if (shadowRoots().length === 0) return element.closest<HTMLElement>(selector) ?? undefined;
  return ancestors(element).find((one) => one.matches(selector));
}

export function contains(outer: Element, inner: Element | null | undefined): boolean {
  if (!inner || outer.contains(inner)) return !!inner;
  return shadows().mixed.has(outer) && ancestors(inner).includes(outer as HTMLElement);
}

/** The innermost element that holds both. */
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

/** In the order of the page. A selector does not reach across the edge of a shadow root, but is tried within each. */
export function all<Found extends HTMLElement>(selector: string, within: ParentNode = document): Found[] {
  const found = [...within.querySelectorAll<Found>(selector)];
  const { roots, mixed } = shadows();
  const outer = within instanceof Element ? within : undefined;
  if (outer && !mixed.has(outer)) return found;
  const inner = roots.flatMap((root) => [...root.querySelectorAll<Found>(selector)]);
  const more = inner.filter((one) => !outer || (!outer.contains(one) && contains(outer, one)));
  return more.length === 0 ? found : [...found, ...more].toSorted((one, other) => (follows(one, other) ? 1 : -1));
}

/** Its `textContent`, without that of the elements in `omitted`. */
export function textIn(element: Element, omitted: Element[] = []): string {
  if (omitted.includes(element)) return '';
  if (!shadows().mixed.has(element) && !omitted.some((one) => element.contains(one))) return element.textContent;
  return childNodes(element)
    .map((child) =>
      isElement(child) && child.localName !== 'style' ? textIn(child, omitted) : isText(child) ? child.data : '',
    )
    .join('');
}
