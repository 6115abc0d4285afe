// The flat tree is the tree that is rendered: open shadow roots replace their hosts' children, and slots are filled.

export const isElement = (node: Node): node is Element => node.nodeType === Node.ELEMENT_NODE;
export const isText = (node: Node): node is Text => node.nodeType === Node.TEXT_NODE;

export const pageRoot = (): Element => document.body ?? document.documentElement;

export function eachChild(element: Element, visit: (child: Node) => void): void {
  const assigned = element.localName === 'slot' ? (element as HTMLSlotElement).assignedNodes() : [];
  if (assigned.length > 0) return assigned.forEach(visit);
  for (let child = (element.shadowRoot ?? element).firstChild; child; child = child.nextSibling) visit(child);
}

export function childNodes(element: Element): Node[] {
  const nodes: Node[] = [];
  eachChild(element, (child) => nodes.push(child));
  return nodes;
}

export const children = (element: Element): HTMLElement[] => childNodes(element).filter(isElement) as HTMLElement[];

export const parentOf = (node: Element | Text): HTMLElement | null =>
  node.assignedSlot ?? node.parentElement ?? ((node.parentNode as ShadowRoot | null)?.host as HTMLElement) ?? null;

/** The element itself and its ancestors, innermost first. */
export function ancestors(element: Element | null): HTMLElement[] {
  const found: HTMLElement[] = [];
  for (let up = element as HTMLElement | null; up; up = parentOf(up)) found.push(up);
  return found;
}

/** The innermost of the element and its ancestors that `matches`. */
export function findAncestor(element: Element | null, matches: (element: Element) => unknown): Element | undefined {
  for (let up = element; up; up = parentOf(up)) if (matches(up)) return up;
  return undefined;
}

export const isWithin = (element: Element | null, outer: Element): boolean =>
  !!findAncestor(element, (up) => up === outer);

/** Every open shadow root under `root`, however deeply nested. */
export function openShadowRoots(root: Document | ShadowRoot = document): ShadowRoot[] {
  const roots: ShadowRoot[] = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    const { shadowRoot } = walker.currentNode as Element;
    if (shadowRoot) roots.push(shadowRoot, ...openShadowRoots(shadowRoot));
  }
  return roots;
}

export const allRoots = (): (Document | ShadowRoot)[] => [document, ...openShadowRoots()];

/** The element that has the keyboard's focus, even inside a shadow root. */
export function focusedElement(): Element | null {
  let found = document.activeElement;
  while (found?.shadowRoot?.activeElement) found = found.shadowRoot.activeElement;
  return found === document.body && !document.body.isContentEditable ? null : found;
}
