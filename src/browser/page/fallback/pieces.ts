import { isControl, isUnseen, SURROUNDINGS } from './roles.ts';

/** The text of one block, or one control, as a reader meets them. */
export interface Piece {
  element: HTMLElement;
  /** Null for a control. */
  text: string | null;
}

/** A `details` is how standard HTML folds thinking away. */
const NOT_READ = `${SURROUNDINGS}, details, textarea, :read-write, svg`;

export const PROSE = 'p, li, pre, table, blockquote, dl, h1, h2, h3';

export const isPassedOver = (element: Element): boolean => element.matches(NOT_READ) || isUnseen(element);

export function blockOf(inner: HTMLElement): HTMLElement {
  let block = inner;
  while (block.parentElement && /^(inline|contents)/.test(getComputedStyle(block).display)) block = block.parentElement;
  return block;
}

function beyond(node: Node): Node | null {
  let last: Node | null = node;
  while (last && !last.nextSibling) last = last.parentNode;
  return last?.nextSibling ?? null;
}

/** What the page shows after `start`, up to the first of `ends`. */
export function piecesAfter(start: Element, ends: (Element | undefined)[]): Piece[] {
  const pieces: Piece[] = [];
  const write = (parent: HTMLElement, text: string): void => {
    const last = pieces.at(-1);
    if (!text.trim() && !last?.element.contains(parent)) return;
    const element = blockOf(parent);
    if (last?.element === element && last.text !== null) last.text += text;
    else if (text.trim()) pieces.push({ element, text });
  };
  for (let node = beyond(start); node && !ends.includes(node as Element);) {
    let inner: Node | null = null;
    if (node instanceof Text) write(node.parentElement!, node.data);
    else if (node instanceof HTMLBRElement) write(node.parentElement!, '\n');
    else if (node instanceof HTMLElement && isControl(node)) {
      if (node.checkVisibility({ visibilityProperty: true }) && node.ariaHidden !== 'true')
        pieces.push({ element: node, text: null });
    } else if (node instanceof HTMLElement && !isPassedOver(node)) inner = node.firstChild;
    node = inner ?? beyond(node);
  }
  return pieces;
}

/** Ids and counters differ between two things of a kind. */
const isTrait = ({ name, value }: Attr): boolean =>
  name === 'class' || (name.startsWith('data-') && /^\D{0,12}$/.test(value));

/** Equal for elements that one template drew, whatever their classes are called. */
export function lineageOf(element: Element, top: Element = document.body): string {
  const steps: string[] = [];
  for (let step: Element | null = element; step && step !== top; step = step.parentElement)
    steps.push(step.localName, ...[...step.attributes].filter(isTrait).map(({ name, value }) => `${name}=${value}`));
  return steps.join(' ');
}
