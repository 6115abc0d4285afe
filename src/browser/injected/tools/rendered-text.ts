import { eachChild, isElement, isText, parentOf } from '../dom/flat-tree.ts';
import { collapseSpaces } from '../dom/text.ts';
import { flowsInline, isClosedDetails, isRendered, OPAQUE } from '../dom/visibility.ts';

/** One line of the page's text, and the offset at which each element's part of it starts. */
export interface Block {
  text: string;
  runs: { start: number; element: Element }[];
}

/** The rendered text under `root`. `innerText` would leave out shadow roots. */
export function blocksOf(root: Element): Block[] {
  const blocks: Block[] = [];
  let open: Block = { text: '', runs: [] };
  let isAfterSpace = true;

  function close(): void {
    isAfterSpace = true;
    if (open.text === '') return;
    if (open.text.trim()) blocks.push({ ...open, text: open.text.trimEnd() });
    open = { text: '', runs: [] };
  }

  function add(node: Text, style: CSSStyleDeclaration): void {
    const keepsSpace = style.whiteSpaceCollapse !== 'collapse';
    let text = keepsSpace ? node.data : node.data.replaceAll(/[ \t\r\n\f]+/g, ' ');
    if (!keepsSpace && isAfterSpace) text = text.trimStart();
    if (!text || style.visibility !== 'visible') return;
    open.runs.push({ start: open.text.length, element: parentOf(node)! });
    open.text += text;
    isAfterSpace = /\s/.test(text.at(-1)!);
  }

  function visit(element: Element): void {
    if (OPAQUE.has(element.localName) || !isRendered(element)) return;
    const style = getComputedStyle(element);
    const { display } = style;
    const isCell = display === 'table-cell';
    const breaks = element.localName === 'br' || !(isCell || flowsInline(display));
    if (breaks) close();
    if (isCell && element.previousElementSibling) {
      open.text += '\t';
      isAfterSpace = true;
    }
    const folded = isClosedDetails(element);
    eachChild(element, (child) => {
      if (isElement(child)) visit(child);
      else if (isText(child) && !folded) add(child, style);
    });
    if (breaks) close();
  }

  visit(root);
  close();
  return blocks;
}

export const renderedText = (root: Element): string =>
  blocksOf(root)
    .map(({ text }) => text)
    .join('\n');

export const renderedLine = (root: Element): string => collapseSpaces(renderedText(root));
