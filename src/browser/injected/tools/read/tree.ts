import { CONTROLS, FIELDS, LANDMARKS, nameOf, roleOf, speaksForItsText } from '../aria.ts';
import { eachChild, flowsInline, isDrawn, isElement, isFolded, isText, OPAQUE, squeezed } from '../flat-tree.ts';

/** An element worth a line, or a stretch of text, whose `element` is then the block that it stands in. */
export interface Item {
  /** Only `--filter all` and `--skeleton` show what is mere `structure`. */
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
  /** An ancestor's name or value already says what the text here does. */
  isSaid: boolean;
}

export const NAME_CHARS = 120;
/** An element with no role that holds this many items is a part of the page, which a skeleton can name. */
const GROUP_SIZE = 12;
const NEVER_DRAWN = new Set(['script', 'style', 'noscript', 'template', 'head', 'link', 'meta']);

function isClickable(element: Element, startsPointer: boolean): boolean {
  // A label stands in for a field that is not drawn, as with a styled checkbox.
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

/** What a person could see of `root` by scrolling, or with `includeHidden` all of it. */
export function treeOf(root: Element, includeHidden = false): Item[] {
  let run = '';

  function endRun({ items, block, isHidden }: Context): void {
    const name = run && squeezed(run);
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
    if (NEVER_DRAWN.has(tag)) return;
    const isGone = outer.isHidden || !isDrawn(element) || element.ariaHidden === 'true';
    if (isGone && !includeHidden) return;
    const { display, visibility, cursor } = getComputedStyle(element);
    const isHidden = isGone || visibility !== 'visible';
    const isListed = includeHidden || !isHidden;
    const role = roleOf(element);
    const hasPointer = cursor === 'pointer';
    let kind = isListed ? kindOf(element, role, hasPointer && !outer.hasPointer) : undefined;
    const name = kind ? nameOf(element, role) : '';
    if (kind === 'image' && role === 'img' && (!name || outer.isSaid)) kind = undefined;

    const isSaid =
      outer.isSaid ||
      (tag === 'label' && !!(element as HTMLLabelElement).control) ||
      (FIELDS.has(role) && role !== 'listbox') ||
      (!!name && name.length <= NAME_CHARS && speaksForItsText(role));
    const showsText = isListed && !isSaid && (includeHidden || !isFolded(element));
    if (!kind && tag !== 'br' && flowsInline(display) && isGone === outer.isHidden)
      return visitChildren(element, { ...outer, hasPointer, isSaid }, showsText);

    endRun(outer);
    const inner: Context = { items: [], block: element, hasPointer, isHidden: isGone, isSaid };
    visitChildren(element, inner, showsText);
    endRun(inner);
    const children = inner.items;
    if (!kind && (element === root || children.length < GROUP_SIZE)) for (const one of children) outer.items.push(one);
    else
      outer.items.push({
        kind: kind ?? 'structure',
        element,
        role,
        name: kind ? name : nameOf(element, role),
        isHidden,
        children,
      });
  }

  const top: Context = { items: [], block: root, hasPointer: false, isHidden: false, isSaid: false };
  visit(root, top);
  endRun(top);
  return top.items;
}

/** Each item, in the order of the page. */
export function flatten(items: Item[], into: Item[] = []): Item[] {
  for (const item of items) {
    into.push(item);
    flatten(item.children, into);
  }
  return into;
}
