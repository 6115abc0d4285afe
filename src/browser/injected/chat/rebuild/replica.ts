import { eachChild } from '../../dom/flat-tree.ts';
import { flowsInline, NEVER_RENDERED } from '../../dom/visibility.ts';

export const ICON = 'svg, mat-icon';
export const TEXT_BLOCK = 'p, li, td, th, blockquote, h1, h2, h3, h4, h5, h6';
/** Elements with their own layout, whose content is copied unchanged. */
const FOREIGN = 'svg, math, select';
const ICON_FONT = /^"?[^,]*(icon|material symbols|google symbols|awesome)/i;

/** How the page renders an element. */
interface Style {
  original: Element;
  /** Whether its `display` is inline, and whether it is a flex or grid item, which is set apart from its siblings. */
  isInline: boolean;
  isItem: boolean;
  startsMonospace: boolean;
  keepsLineBreaks: boolean;
  isIconFont: boolean;
}

/** Whether an element is hidden, or is a code block's line number. Only known ways of clipping count as hidden. */
function isHidden(element: Element, style: CSSStyleDeclaration): boolean {
  if (style.display === 'none' || element.matches('.sr-only, .cdk-visually-hidden')) return true;
  const isClipped = style.width === '1px' || /^rect\((0px|1px)(, \1){3}\)$/.test(style.clip);
  if (style.position === 'absolute' && (isClipped || style.clipPath === 'inset(50%)')) return true;
  return style.userSelect === 'none' && !!element.closest('pre') && /^[\d\s]*\d\s*$/.test(element.textContent);
}

/** A copy of an answer's flat tree, in a windowless document where nothing loads and no custom element runs. */
export class Replica {
  private readonly inert = document.implementation.createHTMLDocument();
  readonly root = this.inert.createElement('div');
  /** Copies of hidden elements. They are removed late, because they may hold the source of something visible. */
  readonly hidden = new Set<ChildNode>();
  private readonly styles = new Map<Element, Style>();

  constructor(
    blocks: Element[],
    private readonly omitted: Element[],
  ) {
    for (const block of blocks) {
      const style = getComputedStyle(block);
      this.root.appendChild(this.element('div')).append(this.copy(block, style, style.visibility));
    }
  }

  /** How the original is rendered. Undefined for an element that was created here, or is inside SVG or MathML. */
  styleOf(copy: Element): Style | undefined {
    return this.styles.get(copy);
  }

  rectOf(copy: Element): DOMRect {
    return this.styles.get(copy)?.original.getBoundingClientRect() ?? new DOMRect();
  }

  element(tag: string, ...content: (Node | string)[]): HTMLElement {
    const made = this.inert.createElement(tag);
    made.append(...content);
    return made;
  }

  /** Calls `change` on each match in document order, skipping those that an earlier change removed. */
  each(selector: string, change: (found: HTMLElement) => unknown): void {
    for (const found of this.root.querySelectorAll<HTMLElement>(`:scope > div :is(${selector})`))
      if (this.root.contains(found)) change(found);
  }

  private copy(original: Element, outer: CSSStyleDeclaration, usualVisibility: string): Element {
    const style = getComputedStyle(original);
    const isForeign = original.matches(FOREIGN);
    const copy = this.inert.importNode(original, isForeign);
    const isInvisible = style.visibility !== usualVisibility && style.visibility !== 'visible';
    this.styles.set(copy, {
      original,
      isInline: flowsInline(style.display),
      isItem: /flex|grid/.test(outer.display),
      startsMonospace: style.fontFamily.includes('monospace') && !outer.fontFamily.includes('monospace'),
      keepsLineBreaks: style.whiteSpace.startsWith('pre') || style.whiteSpace === 'break-spaces',
      isIconFont: ICON_FONT.test(style.fontFamily),
    });
    if (!isForeign)
      eachChild(original, (child) => {
        if (child instanceof Element && !NEVER_RENDERED.has(child.localName) && !this.omitted.includes(child))
          copy.append(this.copy(child, style, usualVisibility));
        else if (child instanceof Text && !isInvisible) copy.append(child.data);
      });
    // An element with `visibility: hidden` may have a visible child.
    if (isHidden(original, style) || (isInvisible && (isForeign || !copy.firstElementChild))) this.hidden.add(copy);
    return copy;
  }
}

export function unwrap(wrapper: Element): void {
  while (wrapper.firstChild) wrapper.parentNode!.insertBefore(wrapper.firstChild, wrapper);
  wrapper.remove();
}

/** The non-empty text nodes in `box`, except inside elements for which `isLeftOut` holds. */
export function textsIn(box: Element, isLeftOut: (part: Element) => boolean = () => false): string[] {
  return [...box.childNodes].flatMap((node) => {
    if (node instanceof Element) return isLeftOut(node) ? [] : textsIn(node, isLeftOut);
    return (node instanceof Text && node.data.replaceAll(/[\s\u200B]+/g, ' ').trim()) || [];
  });
}
