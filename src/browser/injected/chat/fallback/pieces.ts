import { childNodes, contains, closest, nodesAfter, parent } from '../tree.ts';
import { isControl, isUnseen, pressable, SURROUNDINGS } from './roles.ts';

/** The text of one block, or one control, as a reader meets them. */
export interface Piece {
  element: HTMLElement;
  /** Null for a control. */
  text: string | null;
}

/** A `details` is how standard HTML folds thinking away. */
const NOT_READ = `${SURROUNDINGS}, details, textarea, :read-write, svg`;
const MAX_LABEL_CHARS = 40;

export const PROSE = 'p, li, pre, table, blockquote, dl, h1, h2, h3';

export const isPassedOver = (element: Element): boolean => element.matches(NOT_READ) || isUnseen(element);

export const isText = (piece: Piece): piece is Piece & { text: string } => piece.text !== null;

export const isAlike = (one: Element, other: Element): boolean =>
  one.localName === other.localName && one.className === other.className && (!!one.className || one.matches(PROSE));

/** Anything but a label such as "Worked for 2s". `paragraph` shows how this site draws one. */
export function isProse({ element, text }: Piece, paragraph?: Element): boolean {
  if (text === null) return false;
  const words = text.replaceAll(/\s+/g, ' ').trim();
  // A small heading names the speaker: "ChatGPT said:".
  const isSentence =
    words.length > MAX_LABEL_CHARS || (!element.matches('h4, h5, h6') && /[^.][.!?:。！？：]$/.test(words));
  return isSentence || !!closest(element, PROSE) || (!!paragraph && isAlike(element, paragraph));
}

export function blockOf(inner: HTMLElement): HTMLElement {
  let block = inner;
  while (parent(block) && /^(inline|contents)/.test(getComputedStyle(block).display)) block = parent(block)!;
  return block;
}

/** What the page shows after `start`, up to the first of `ends`. */
export function piecesAfter(start: Element, ends: (Element | undefined)[]): Piece[] {
  const pieces: Piece[] = [];
  const write = (holder: HTMLElement, text: string): void => {
    const last = pieces.at(-1);
    if (!text.trim() && !(last && contains(last.element, holder))) return;
    const element = blockOf(holder);
    if (last?.element === element && last.text !== null) last.text += text;
    else if (text.trim()) pieces.push({ element, text });
  };
  /** False once an end has been reached. */
  const read = (node: Node): boolean => {
    if (ends.includes(node as Element)) return false;
    if (node instanceof Text) write(parent(node)!, node.data);
    else if (node instanceof HTMLBRElement) write(parent(node)!, '\n');
    else if (node instanceof HTMLElement && isControl(node)) {
      if (node.checkVisibility({ visibilityProperty: true }) && node.ariaHidden !== 'true')
        pieces.push({ element: pressable(node), text: null });
    } else if (node instanceof HTMLElement && !isPassedOver(node)) return childNodes(node).every(read);
    return true;
  };
  nodesAfter(start).every(read);
  return pieces;
}

/** Ids and counters differ between two things of a kind. */
const isTrait = ({ name, value }: Attr): boolean =>
  name === 'class' || (name.startsWith('data-') && /^\D{0,12}$/.test(value));

/** Equal for elements that one template drew, whatever their classes are called. */
export function lineageOf(element: Element, top: Element = document.body): string {
  const steps: string[] = [];
  for (let step: Element | null = element; step && step !== top; step = parent(step))
    steps.push(step.localName, ...[...step.attributes].filter(isTrait).map(({ name, value }) => `${name}=${value}`));
  return steps.join(' ');
}
