import { eachChild, isElement, isText } from '../../dom/flat-tree.ts';
import { collapseSpaces } from '../../dom/text.ts';
import { flowsInline, isClosedDetails, isRendered, NEVER_RENDERED, OPAQUE } from '../../dom/visibility.ts';
import { accessibleName, CONTROLS, FIELDS, LANDMARKS, nameIncludesText, roleOf } from '../aria.ts';

/** A node of the page's outline: an element, or a run of text, whose `element` is then its enclosing block. */
export interface Item {
  /** Only `--filter all` and `--skeleton` show items of the kind `structure`. */
  kind: 'control' | 'landmark' | 'heading' | 'image' | 'structure' | 'text';
  element: Element;
  role: string;
  name: string;
  isHidden: boolean;
  children: Item[];
}

/** What an element's children inherit. */
interface Context {
  items: Item[];
  block: Element;
  hasPointer: boolean;
  isHidden: boolean;
  /** An ancestor's name or value already contains the text here. */
  isInName: boolean;
}

export const NAME_CHARS = 120;
/** An element with no role that holds this many items is a section of the page, which a skeleton lists. */
const GROUP_SIZE = 12;

function isClickable(element: Element, startsPointer: boolean): boolean {
  // A label replaces a field that is not rendered, as with a styled checkbox.
  if (element.localName === 'label' && (element as HTMLLabelElement).control)
    return !(element as HTMLLabelElement).control!.checkVisibility();
  if (startsPointer) return true;
  if (!element.hasAttributes()) return false;
  if (element.hasAttribute('onclick') || element.getAttribute('draggable') === 'true') return true;
  return element.getAttribute('tabindex') === '0' && element.textContent.length < NAME_CHARS;
}

function kindOf(element: Element, role: string, startsPointer: boolean): Item['kind'] | undefined {
  if (CONTROLS.has(role)) return 'control';
  if (LANDMARKS.has(role)) return 'landmark';
  if (role === 'heading') return 'heading';
  if (element !== document.body && isClickable(element, startsPointer)) return 'control';
  if (role === 'canvas' || role === 'video' || role === 'img') return 'image';
  return role === 'generic' ? undefined : 'structure';
}

/** The outline of what a person could see of `root` by scrolling or, with `includeHidden`, of all of it. */
export function treeOf(root: Element, includeHidden = false): Item[] {
  let run = '';

  function endRun({ items, block, isHidden }: Context): void {
    const name = run && collapseSpaces(run);
    run = '';
    if (name) items.push({ kind: 'text', element: block, role: 'text', name, isHidden, children: [] });
  }

  function visitChildren(element: Element, context: Context, showsText: boolean): void {
    if (OPAQUE.has(element.localName)) return;
    eachChild(element, (child) => {
      if (isElement(child)) visit(child, context);
      else if (showsText && isText(child)) run += child.data;
    });
  }

  function visit(element: Element, outer: Context): void {
    const tag = element.localName;
    if (NEVER_RENDERED.has(tag)) return;
    const isGone = outer.isHidden || !isRendered(element) || element.ariaHidden === 'true';
    if (isGone && !includeHidden) return;
    const { display, visibility, cursor } = getComputedStyle(element);
    const isHidden = isGone || visibility !== 'visible';
    const isListed = includeHidden || !isHidden;
    const role = roleOf(element);
    const hasPointer = cursor === 'pointer';
    let kind = isListed ? kindOf(element, role, hasPointer && !outer.hasPointer) : undefined;
    const name = kind ? accessibleName(element, role) : '';
    if (kind === 'image' && role === 'img' && (!name || outer.isInName)) kind = undefined;

    const isInName =
      outer.isInName ||
      (tag === 'label' && !!(element as HTMLLabelElement).control) ||
      (FIELDS.has(role) && role !== 'listbox') ||
      (!!name && name.length <= NAME_CHARS && nameIncludesText(role));
    const showsText = isListed && !isInName && (includeHidden || !isClosedDetails(element));
    if (!kind && tag !== 'br' && flowsInline(display) && isGone === outer.isHidden)
      return visitChildren(element, { ...outer, hasPointer, isInName }, showsText);

    endRun(outer);
    const inner: Context = { items: [], block: element, hasPointer, isHidden: isGone, isInName };
    visitChildren(element, inner, showsText);
    endRun(inner);
    const children = inner.items;
    if (kind) outer.items.push({ kind, element, role, name, isHidden, children });
    else if (element === root || children.length < GROUP_SIZE) for (const one of children) outer.items.push(one);
    else
      outer.items.push({ kind: 'structure', element, role, name: accessibleName(element, role), isHidden, children });
  }

  const top: Context = { items: [], block: root, hasPointer: false, isHidden: false, isInName: false };
  visit(root, top);
  endRun(top);
  return top.items;
}

/** All the items of a tree, in document order. */
export function flatten(items: Item[], into: Item[] = []): Item[] {
  for (const item of items) {
    into.push(item);
    flatten(item.children, into);
  }
  return into;
}
