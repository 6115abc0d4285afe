import { ancestors, children, parentOf } from '../../dom/flat-tree.ts';
import { isVisible } from '../../dom/visibility.ts';
import { all, boxAround, closest, contains } from '../query.ts';
import { controlsAtStart, isFinishedBar } from './action-bar.ts';
import { hasSameMarkup, hasText, isProse, PROSE_BLOCK, templateSignature, type Segment } from './segments.ts';
import type { Thinking } from './thinking.ts';
import { sentinelRequestPattern } from './user-message.ts';

export interface FoundAnswer {
  blocks: HTMLElement[];
  /** Prose before the blocks, which may be the start of the answer or only progress notes. */
  ambiguous: HTMLElement[];
  /** The blocks may hold more than the answer, such as labels or a collapsed section. */
  mayHoldMore: boolean;
  mayBeThinking: boolean;
}

/** Blocks that absorb a sentinel that has no blank line before it. */
const COMPOUND = 'ul, ol, table, blockquote, pre, dl';
/** Content that sites wrap in a frame with labels. */
const FRAMED = 'pre, code, table, math, img, [aria-hidden="true"]';

/** Whether `body` is a single text rendered by one template, rather than a box around several. */
function isOneText(body: HTMLElement, last: HTMLElement, segments: Segment[]): boolean {
  const signature = templateSignature(parentOf(last)!, body);
  return segments.filter(hasText).every(({ element }) => {
    if (!contains(body, element) || closest(element, `${COMPOUND}, h1, h2, h3, h4, h5, h6`)) return true;
    const child = ancestors(element).find((one) => parentOf(one) === body);
    if (!element.matches('p') && !hasSameMarkup(element, last)) return !!child && all(FRAMED, child).length > 0;
    return element.localName !== last.localName || templateSignature(parentOf(element)!, body) === signature;
  });
}

/** The box of the text whose last block is `end`. `isBare` means that `end` holds only the sentinel. */
function bodyAround(end: HTMLElement, isBare: boolean, message: Element, segments: Segment[]) {
  const last = ancestors(end).findLast((outer) => outer.matches(COMPOUND) && !contains(outer, message)) ?? end;
  const before = segments.filter(hasText).findLast(({ element }) => !contains(last, element));
  const body = before ? boxAround(last, before.element) : last;
  if (body === last || contains(body, message)) return { body: last, mayHoldMore: false };
  if (isOneText(body, last, segments)) return { body, mayHoldMore: false };
  return isBare && last === end ? { body, mayHoldMore: true } : { body: last, mayHoldMore: false };
}

/** A truncated sentinel at the end of the turn. Only the network traffic can prove such an answer complete. */
const CUT_SENTINEL = /(?:^|\n)\s*<<<[A-Z]+_[\w:-]*>{0,2}\s*$/;

interface AnswerEnd {
  at: number;
  isBare: boolean;
  isLast: boolean;
}

function findCutSentinel(segments: Segment[]): AnswerEnd | undefined {
  const at = segments.findLastIndex((segment) => hasText(segment) && CUT_SENTINEL.test(segment.text));
  if (at < 0 || segments.slice(at + 1).some((segment) => isProse(segment))) return undefined;
  return { at, isBare: !segments[at]!.text!.replace(CUT_SENTINEL, '').trim(), isLast: true };
}

/** Finds where the answer ends: at this round's sentinel, on a line of its own. */
function findSentinel(segments: Segment[], nonce: string): AnswerEnd | undefined {
  const closing = new RegExp(String.raw`(?:^|\n)\s*(\S*:${nonce}\\?>\S*)\s*$`);
  const echo = new RegExp(String.raw`${sentinelRequestPattern(nonce).source}\S*\s*$`);
  const closings = [...segments.keys()].filter((index) => {
    const { text } = segments[index]!;
    return !!text?.includes(nonce) && closing.test(text) && !echo.test(`${segments[index - 1]?.text} ${text}`);
  });
  // Thinking may draft the answer, sentinel included, and a later turn may repeat it.
  const at = closings.find((index) => isFinishedBar(controlsAtStart(segments.slice(index + 1)))) ?? closings.at(-1);
  if (at === undefined) return findCutSentinel(segments);
  return { at, isBare: !segments[at]!.text!.replace(closing, '').trim(), isLast: at === closings.at(-1) };
}

/** Whether `body` has collapsed content, which the segments skip but which would end up in its Markdown. */
function holdsCollapsed(body: HTMLElement, thinking: HTMLElement[]): boolean {
  const isInvisible = (block: Element): boolean => block.checkVisibility() && !isVisible(block);
  const collapsed = [...all('details', body), ...all(PROSE_BLOCK, body).filter(isInvisible)];
  return collapsed.some((part) => !thinking.some((box) => contains(box, part)));
}

/** The ancestor of `element` that is rendered by the same template as `body`. */
function matchingBox(body: HTMLElement, element: HTMLElement): HTMLElement | undefined {
  const signature = templateSignature(body);
  return ancestors(element).find((box) => box.localName === body.localName && templateSignature(box) === signature);
}

/** The smallest boxes that hold this prose, one for each branch of the turn that `body` is not in. */
function boxesOf(prose: Segment[], body: HTMLElement): HTMLElement[] {
  const branches = new Map<HTMLElement, HTMLElement>();
  for (const { element } of prose) {
    const branch = ancestors(element).findLast((box) => !contains(box, body)) ?? element;
    branches.set(branch, boxAround(branches.get(branch) ?? element, element));
  }
  return [...branches.values()];
}

/** The children of `body`, without the labels and controls before its first prose. */
export function fromFirstProse(body: HTMLElement, segments: Segment[]): HTMLElement[] {
  const first = segments.find((segment) => isProse(segment) && contains(body, segment.element))?.element;
  return children(body).slice(children(body).findIndex((child) => contains(child, first)));
}

/**
 * Finds the answer that ends in this sentinel, among our turn's `segments` that are not clearly thinking. Earlier prose
 * is left out if it is under a heading. It is joined to the answer if the site is known to split answers (`joins`) and
 * renders it alike. Any other earlier prose is reported as ambiguous.
 */
export function findAnswer(
  segments: Segment[],
  { boxes, possible }: Thinking,
  message: Element,
  nonce: string,
  joins: boolean,
): FoundAnswer | undefined {
  const closing = findSentinel(segments, nonce);
  const end = closing && segments[closing.at]!.element;
  if (!end || contains(end, message)) return undefined;
  const upToEnd = segments.slice(0, closing.at + 1);
  const { body, mayHoldMore } = bodyAround(end, closing.isBare, message, upToEnd);
  const continues = segments
    .slice(closing.at + 1)
    .some((segment) => hasText(segment) && closest(segment.element, PROSE_BLOCK));
  const isPossibleThinking = (element: HTMLElement): boolean =>
    possible.some(({ box }) => contains(box, element) && !contains(box, end)) && !matchingBox(body, element);

  const before = upToEnd.filter(({ element }) => !contains(body, element) && !isPossibleThinking(element));
  const siblings = new Set(
    joins ? before.filter(hasText).flatMap(({ element }) => matchingBox(body, element) ?? []) : [],
  );
  const outside = before.filter(({ element }) => ![...siblings].some((sibling) => contains(sibling, element)));
  const followsAnotherAnswer = before.some((segment, index) => {
    const controls = isProse(segment, end) ? controlsAtStart(before.slice(index + 1), end) : [];
    return isFinishedBar(controls.filter((control) => outside.some(({ element }) => element === control)));
  });
  if (followsAnotherAnswer) return undefined;
  const otherProse = outside.filter((segment) => isProse(segment, end));
  const holdsPossibleThinking = possible.some(({ box }) => contains(body, box) && !contains(box, end));
  return {
    blocks: [...siblings, body],
    ambiguous: boxesOf(otherProse, body),
    mayHoldMore: mayHoldMore || holdsPossibleThinking || holdsCollapsed(body, boxes),
    mayBeThinking:
      !closing.isLast || possible.some(({ box, isToggle }) => contains(box, end) && (isToggle || continues)),
  };
}

/** The last text of a turn that has no sentinel yet. It shows progress, and proves nothing. */
export function findLatestText(segments: Segment[], message: Element): HTMLElement | undefined {
  const isNotice = (element: Element): boolean => !!closest(element, '[role="alert"], [role="status"]');
  const at = segments.findLastIndex((segment) => isProse(segment) && !isNotice(segment.element));
  const end = segments[at]?.element;
  return end && !contains(end, message) ? bodyAround(end, false, message, segments.slice(0, at + 1)).body : undefined;
}
