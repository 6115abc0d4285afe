import { ancestors, children, parentOf } from '../../dom/flat-tree.ts';
import { all, boxAround, contains, follows, textIn } from '../query.ts';
import { controlName, markupWords, NAMES } from './heuristics.ts';
import { hasText, isProse, type Segment } from './segments.ts';

/** A heading and its content, where the markup does not say whether the content is thinking. */
interface PossibleThinking {
  box: HTMLElement;
  /** The heading is expanded, or its box looks like a collapsible section. */
  isToggle: boolean;
}

export interface Thinking {
  /** Boxes that are clearly the model's thinking, and so never part of the answer. */
  boxes: HTMLElement[];
  possible: PossibleThinking[];
}

const LABEL = /^\s*(?:(?:show|hide|view) )?(?:thinking|thoughts?|reasoning|(?:已|深度)*思考)/i;
/** A label such as "Thought for 3s", which is above the answer as often as above the thinking. */
const PAST_LABEL = /^\s*(?:thought\b|已)/i;
/** Thinking, as named in a class, tag or test id. A wrapper's `has-thinking` only says that it contains some. */
const MARKUP = /^(?!.*\b(?:has|with|no|is|after|show|hide)\b).*\b(?:think|thinking|thoughts|reasoning)\b/;
/** Pages use this word for much else, so it counts only on a box that starts with a heading. */
const WEAK_MARKUP = /\bthought\b/;

const hasMarkup = (element: Element, mark: RegExp): boolean => markupWords(element).some((name) => mark.test(name));

const labelOf = ({ element, text }: Segment): string => text ?? controlName(element);

/** The turn's boxes whose markup names them as thinking. A box with the turn's Copy button is the whole turn. */
function markedBoxes(segments: Segment[], message: Element): HTMLElement[] {
  const [seen, boxes] = [new Set<Element>(ancestors(message)), [] as HTMLElement[]];
  const copy = segments.findLast((segment) => !hasText(segment) && NAMES.copy.test(labelOf(segment)))?.element;
  for (const segment of segments) {
    const isHeading = !hasText(segment) && !!segment.element.textContent.trim();
    const opened = ancestors(segment.element).filter((box) => !seen.has(box));
    for (const box of opened) seen.add(box);
    const marked = opened.filter((box) => hasMarkup(box, MARKUP) || (isHeading && hasMarkup(box, WEAK_MARKUP)));
    boxes.push(...marked.filter((box) => !contains(box, copy) && !box.matches('h1, h2, h3, h4, h5, h6')));
  }
  return boxes;
}

/** The turn's `details` elements that are labelled as thinking. The model may also write a `details` itself. */
function labelledDetails(message: Element): HTMLElement[] {
  const isThinking = (details: HTMLElement): boolean =>
    hasMarkup(details, MARKUP) ||
    children(details).some((child) => child.matches('summary') && LABEL.test(textIn(child)));
  return all('details').filter((details) => follows(details, message) && isThinking(details));
}

/** Finds the thinking among our turn's `segments`: by its markup, by the label above it, or by an expanded toggle. */
export function findThinking(segments: Segment[], message: Element): Thinking {
  const boxes = [...markedBoxes(segments, message), ...labelledDetails(message)];
  const possible: PossibleThinking[] = [];
  for (const [index, segment] of segments.entries()) {
    const { element: heading } = segment;
    const isExpanded = heading.ariaExpanded === 'true' && !heading.hasAttribute('aria-haspopup');
    const isLabelled = heading.ariaExpanded !== 'false' && LABEL.test(labelOf(segment)) && !isProse(segment);
    if (!isExpanded && !isLabelled) continue;
    const content = segments.find((later, at) => at > index && isProse(later))?.element;
    if (!content || boxes.some((box) => box !== heading && contains(box, heading))) continue;
    const box = boxAround(heading, content);
    if (segments.slice(0, index).some((earlier) => isProse(earlier) && contains(box, earlier.element))) continue;

    const panel = heading.ariaControlsElements?.[0] as HTMLElement | undefined;
    const under = panel ?? children(box).find((child) => child !== content && contains(child, content));
    const isBeside = box === parentOf(heading);
    if (isExpanded && isLabelled && under && (panel || !contains(box, message))) boxes.push(under);
    const isToggle = isExpanded || (isBeside && !hasText(segment) && !PAST_LABEL.test(labelOf(segment)));
    if (!panel) possible.push({ box, isToggle });
  }
  return { boxes, possible };
}
