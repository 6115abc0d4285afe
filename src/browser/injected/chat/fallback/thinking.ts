import { all, ancestors, boxAround, children, contains, follows, parent, textIn } from '../tree.ts';
import { isProse, isText, type Piece } from './pieces.ts';
import { marksOf, named, nameOf } from './roles.ts';

/** A heading and what stands under it, where the markup leaves open whether that is thinking. */
export interface Aside {
  box: HTMLElement;
  /** The heading is unfolded, or its box holds no more than a fold would. */
  isFold: boolean;
}

export interface Thinking {
  /** Plainly the model's thinking, and so never the answer or a part of it. */
  boxes: HTMLElement[];
  asides: Aside[];
}

const LABEL = /^\s*(?:(?:show|hide|view) )?(?:thinking|thoughts?|reasoning|(?:已|深度)*思考)/i;
/** As in "Thought for 3s", which stands above the answer as often as above the thoughts. */
const PAST_LABEL = /^\s*(?:thought\b|已)/i;
/** In a class, a tag or a test id. A wrapper's `has-thinking` says only that some is in there. */
const MARK = /^(?!.*\b(?:has|with|no|is|after|show|hide)\b).*\b(?:think|thinking|thoughts|reasoning)\b/;
/** Pages put this on much else too, so it counts only on a box that opens with a heading. */
const WEAK_MARK = /\bthought\b/;

const hasMark = (element: Element, mark: RegExp): boolean => marksOf(element).some((name) => mark.test(name));

const labelOf = ({ element, text }: Piece): string => text ?? nameOf(element);

/** The boxes within the turn whose own markup calls them thinking. One that has the turn's Copy in it is the turn. */
function markedBoxes(pieces: Piece[], message: Element): HTMLElement[] {
  const [seen, boxes] = [new Set<Element>(ancestors(message)), [] as HTMLElement[]];
  const copy = pieces.findLast((piece) => !isText(piece) && named.copy.test(labelOf(piece)))?.element;
  for (const piece of pieces) {
    const isHeading = !isText(piece) && !!piece.element.textContent.trim();
    const opened = ancestors(piece.element).filter((box) => !seen.has(box));
    for (const box of opened) seen.add(box);
    const marked = opened.filter((box) => hasMark(box, MARK) || (isHeading && hasMark(box, WEAK_MARK)));
    boxes.push(...marked.filter((box) => !contains(box, copy) && !box.matches('h1, h2, h3, h4, h5, h6')));
  }
  return boxes;
}

/** Those in the turn whose summary speaks of thinking. The model may write a `details` of its own. */
function labelledDetails(message: Element): HTMLElement[] {
  const speaksOfThinking = (details: HTMLElement): boolean =>
    hasMark(details, MARK) || children(details).some((child) => child.matches('summary') && LABEL.test(textIn(child)));
  return all('details').filter((details) => follows(details, message) && speaksOfThinking(details));
}

/** Tells the thinking among the `pieces` of our turn, by its marks, by the label above it, or by its being unfolded. */
export function findThinking(pieces: Piece[], message: Element): Thinking {
  const boxes = [...markedBoxes(pieces, message), ...labelledDetails(message)];
  const asides: Aside[] = [];
  for (const [index, piece] of pieces.entries()) {
    const { element: heading } = piece;
    const isUnfolded = heading.ariaExpanded === 'true' && !heading.hasAttribute('aria-haspopup');
    const isLabelled = heading.ariaExpanded !== 'false' && LABEL.test(labelOf(piece)) && !isProse(piece);
    if (!isUnfolded && !isLabelled) continue;
    const content = pieces.find((later, at) => at > index && isProse(later))?.element;
    if (!content || boxes.some((box) => box !== heading && contains(box, heading))) continue;
    const box = boxAround(heading, content);
    if (pieces.slice(0, index).some((earlier) => isProse(earlier) && contains(box, earlier.element))) continue;

    const panel = heading.ariaControlsElements?.[0] as HTMLElement | undefined;
    const under = panel ?? children(box).find((child) => child !== content && contains(child, content));
    const isBeside = box === parent(heading);
    if (isUnfolded && isLabelled && under && (panel || !contains(box, message))) boxes.push(under);
    if (!panel)
      asides.push({ box, isFold: isUnfolded || (isBeside && !isText(piece) && !PAST_LABEL.test(labelOf(piece))) });
  }
  return { boxes, asides };
}
