import { isTag, isText, type Document, type Element, type ParentNode } from 'domhandler';
import { Parser, html as names, Token } from 'parse5';
import { adapter, type Htmlparser2TreeAdapterMap } from 'parse5-htmlparser2-tree-adapter';
import { SurfError } from '../../base/errors.ts';

const MAX_DEPTH = 128;
const MAX_ELEMENTS = 1_000_000;

/**
 * The HTML standard's parser with a limit on depth, as browsers have: a deeper element becomes its parent's sibling.
 * Without it, each tag costs a walk over all the open ones, and walking the tree overflows the stack.
 */
class ShallowParser extends Parser<Htmlparser2TreeAdapterMap> {
  /** For each name, how many elements were closed before their end tags. */
  private readonly closedEarly = new Map<string, number>();

  override onStartTag(token: Token.TagToken): void {
    if (this.openElements.stackTop >= MAX_DEPTH) {
      const tagName = (this.openElements.current as Element).name.toLowerCase();
      super.onEndTag({ ...token, type: Token.TokenType.END_TAG, tagName, tagID: names.getTagID(tagName), attrs: [] });
      this.closedEarly.set(tagName, (this.closedEarly.get(tagName) ?? 0) + 1);
    }
    super.onStartTag(token);
  }

  override onEndTag(token: Token.TagToken): void {
    const early = this.openElements.stackTop === MAX_DEPTH - 1 && this.closedEarly.get(token.tagName);
    if (early) this.closedEarly.set(token.tagName, early - 1);
    else super.onEndTag(token);
  }
}

/** Parses HTML as a browser without scripts does. */
export function parseHtml(html: string): Document {
  let elements = 0;
  const treeAdapter: typeof adapter = {
    ...adapter,
    createElement(...parts) {
      if (++elements > MAX_ELEMENTS)
        throw new SurfError('content_unreadable', `The page has more than ${MAX_ELEMENTS} elements.`);
      return adapter.createElement(...parts);
    },
  };
  return ShallowParser.parse(html, { treeAdapter, scriptingEnabled: false });
}

/** The elements with one of these names, in page order. */
export function elementsNamed(parent: ParentNode, wanted: string[], found: Element[] = []): Element[] {
  for (const child of parent.children) {
    if (!isTag(child)) continue;
    if (wanted.includes(child.name)) found.push(child);
    elementsNamed(child, wanted, found);
  }
  return found;
}

/** The text directly inside an element, such as a script's source. */
export const ownText = (parent: Element): string =>
  parent.children.map((child) => (isText(child) ? child.data : '')).join('');
