import {
  eachChild,
  flowsInline,
  isDrawn,
  isElement,
  isFolded,
  isText,
  OPAQUE,
  parentOf,
  squeezed,
} from './flat-tree.ts';

/** One line of the page's text, and where each stretch of it starts. */
export interface Block {
  text: string;
  pieces: { start: number; element: Element }[];
}

/** The text that is drawn. `innerText` would leave out shadow roots. */
export function blocksOf(root: Element): Block[] {
  const blocks: Block[] = [];
  let open: Block = { text: '', pieces: [] };
  let isAfterSpace = true;

  function close(): void {
    isAfterSpace = true;
    if (open.text === '') return;
    if (open.text.trim()) blocks.push({ ...open, text: open.text.trimEnd() });
    open = { text: '', pieces: [] };
  }

  function add(node: Text, style: CSSStyleDeclaration): void {
    const keepsSpace = style.whiteSpaceCollapse !== 'collapse';
    let text = keepsSpace ? node.data : node.data.replaceAll(/[ \t\r\n\f]+/g, ' ');
    if (!keepsSpace && isAfterSpace) text = text.trimStart();
    if (!text || style.visibility !== 'visible') return;
    open.pieces.push({ start: open.text.length, element: parentOf(node)! });
    open.text += text;
    isAfterSpace = /\s/.test(text.at(-1)!);
  }

  function visit(element: Element): void {
    if (OPAQUE.has(element.localName) || !isDrawn(element)) return;
    const style = getComputedStyle(element);
    const { display } = style;
    const isCell = display === 'table-cell';
    const breaks = element.localName === 'br' || !(isCell || flowsInline(display));
    if (breaks) close();
    if (isCell && element.previousElementSibling) {
      open.text += '\t';
      isAfterSpace = true;
    }
    const folded = isFolded(element);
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

export const textOf = (root: Element): string =>
  blocksOf(root)
    .map(({ text }) => text)
    .join('\n');

export const lineOfText = (root: Element): string => squeezed(textOf(root));
