import { eachChild, flowsInline } from '../../tools/flat-tree.ts';

export const ICON = 'svg, mat-icon';
export const PROSE = 'p, li, td, th, blockquote, h1, h2, h3, h4, h5, h6';
const NEVER_DRAWN = 'script, style, noscript, template, link, meta';
/** These lay themselves out, so their insides are copied as they are. */
const FOREIGN = 'svg, math, select';
const ICON_FONT = /^"?[^,]*(icon|material symbols|google symbols|awesome)/i;

/** How the page draws an element. */
interface Drawn {
  original: Element;
  /** Its own `display`, and whether a box of its parent's (flex or grid) sets it apart from its neighbours. */
  isInline: boolean;
  isItem: boolean;
  startsMonospace: boolean;
  keepsLineBreaks: boolean;
  isIconFont: boolean;
}

function isUnseen(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.display === 'none' || element.matches('.sr-only, .cdk-visually-hidden')) return true;
  const isClipped = style.width === '1px' || /^rect\((0px|1px)(, \1){3}\)$/.test(style.clip);
  if (style.position === 'absolute' && (isClipped || style.clipPath === 'inset(50%)')) return true;
  return style.userSelect === 'none' && !!element.closest('pre') && /^[\d\s]*\d\s*$/.test(element.textContent);
}

/**
 * A copy of an answer to work on. It is the tree that is drawn, with open shadow roots and slots filled in, and lies in
 * a document with no window, where nothing loads and no custom element comes to life.
 */
export class Replica {
  private readonly inert = document.implementation.createHTMLDocument();
  readonly root = this.inert.createElement('div');
  /** What the page does not show. It stays in the copy for a while, since it may hold the source of something shown. */
  readonly unseen = new Set<ChildNode>();
  private readonly drawn = new Map<Element, Drawn>();

  constructor(
    blocks: Element[],
    private readonly omitted: Element[],
  ) {
    for (const block of blocks) {
      const style = getComputedStyle(block);
      this.root.appendChild(this.element('div')).append(this.copy(block, style, style.visibility));
    }
  }

  /** Undefined for an element that was made here, or lies within a drawing or a formula. */
  drawnAs(copy: Element): Drawn | undefined {
    return this.drawn.get(copy);
  }

  boxOf(copy: Element): DOMRect {
    return this.drawn.get(copy)?.original.getBoundingClientRect() ?? new DOMRect();
  }

  element(tag: string, ...content: (Node | string)[]): HTMLElement {
    const made = this.inert.createElement(tag);
    made.append(...content);
    return made;
  }

  /** In document order, and not what an earlier change has taken out. */
  each(selector: string | undefined, change: (found: HTMLElement) => unknown): void {
    for (const found of selector ? this.root.querySelectorAll<HTMLElement>(`:scope > div :is(${selector})`) : [])
      if (this.root.contains(found)) change(found);
  }

  private copy(original: Element, outer: CSSStyleDeclaration, usualVisibility: string): Element {
    const style = getComputedStyle(original);
    const isForeign = original.matches(FOREIGN);
    const copy = this.inert.importNode(original, isForeign);
    const isVeiled = style.visibility !== usualVisibility && style.visibility !== 'visible';
    this.drawn.set(copy, {
      original,
      isInline: flowsInline(style.display),
      isItem: /flex|grid/.test(outer.display),
      startsMonospace: style.fontFamily.includes('monospace') && !outer.fontFamily.includes('monospace'),
      keepsLineBreaks: style.whiteSpace.startsWith('pre') || style.whiteSpace === 'break-spaces',
      isIconFont: ICON_FONT.test(style.fontFamily),
    });
    if (!isForeign)
      eachChild(original, (child) => {
        if (child instanceof Element && !child.matches(NEVER_DRAWN) && !this.omitted.includes(child))
          copy.append(this.copy(child, style, usualVisibility));
        else if (child instanceof Text && !isVeiled) copy.append(child.data);
      });
    // A veiled box may have a child that shows.
    if (isUnseen(original, style) || (isVeiled && (isForeign || !copy.firstElementChild))) this.unseen.add(copy);
    return copy;
  }
}

export function unwrap(wrapper: Element): void {
  while (wrapper.firstChild) wrapper.parentNode!.insertBefore(wrapper.firstChild, wrapper);
  wrapper.remove();
}

/** Each piece of text in `box`, but for those in what `isLeftOut`. */
export function textsIn(box: Element, isLeftOut: (part: Element) => boolean = () => false): string[] {
  return [...box.childNodes].flatMap((node) => {
    if (node instanceof Element) return isLeftOut(node) ? [] : textsIn(node, isLeftOut);
    return (node instanceof Text && node.data.replaceAll(/[\s\u200B]+/g, ' ').trim()) || [];
  });
}
