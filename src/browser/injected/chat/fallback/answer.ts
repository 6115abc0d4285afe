import { all, ancestors, boxAround, children, closest, contains, parent } from '../tree.ts';
import { controlsAtStart, isWholeBar } from './actions.ts';
import { requestFor } from './message.ts';
import { isAlike, isProse, isText, lineageOf, PROSE, type Piece } from './pieces.ts';
import type { Aside } from './thinking.ts';

export interface FoundAnswer {
  blocks: HTMLElement[];
  /** Prose before the blocks, which may be the answer's first parts or only notes. */
  doubtful: HTMLElement[];
  /** The blocks may hold more than the answer, such as labels or a fold. */
  isLoose: boolean;
  mayBeThinking: boolean;
}

/** What a sentinel with no blank line before it may have joined. */
const COMPOUND = 'ul, ol, table, blockquote, pre, dl';
/** These come with labels of their own. */
const FRAMED = 'pre, code, table, math, img, [aria-hidden="true"]';

/** Whether `body` is one text drawn by one template, or may be a box around several. */
function isOneText(body: HTMLElement, last: HTMLElement, pieces: Piece[]): boolean {
  const lineage = lineageOf(parent(last)!, body);
  return pieces.filter(isText).every(({ element }) => {
    if (!contains(body, element) || closest(element, `${COMPOUND}, h1, h2, h3, h4, h5, h6`)) return true;
    const child = ancestors(element).find((one) => parent(one) === body);
    if (!element.matches('p') && !isAlike(element, last)) return !!child && all(FRAMED, child).length > 0;
    return element.localName !== last.localName || lineageOf(parent(element)!, body) === lineage;
  });
}

/** The text that `end` is the last block of. `isBare` says that the block holds no words of the answer. */
function bodyAround(
  end: HTMLElement,
  isBare: boolean,
  message: Element,
  pieces: Piece[],
): { body: HTMLElement; isLoose: boolean } {
  const last = ancestors(end).findLast((outer) => outer.matches(COMPOUND) && !contains(outer, message)) ?? end;
  const before = pieces.filter(isText).findLast(({ element }) => !contains(last, element));
  const body = before ? boxAround(last, before.element) : last;
  if (body === last || contains(body, message)) return { body: last, isLoose: false };
  if (isOneText(body, last, pieces)) return { body, isLoose: false };
  return isBare && last === end ? { body, isLoose: true } : { body: last, isLoose: false };
}

/** The start of a sentinel, as the last prose of the turn. Only the traffic can prove such an answer whole. */
const CUT_SENTINEL = /(?:^|\n)\s*<<<[A-Z]+_[\w:-]*>{0,2}\s*$/;

interface Closing {
  at: number;
  isBare: boolean;
  isLast: boolean;
}

function cutClosingIn(pieces: Piece[]): Closing | undefined {
  const at = pieces.findLastIndex((piece) => isText(piece) && CUT_SENTINEL.test(piece.text));
  if (at < 0 || pieces.slice(at + 1).some((piece) => isProse(piece))) return undefined;
  return { at, isBare: !pieces[at]!.text!.replace(CUT_SENTINEL, '').trim(), isLast: true };
}

/** Where the answer ends: in this sentinel, on a line of its own. */
function closingAt(pieces: Piece[], nonce: string): Closing | undefined {
  const closing = new RegExp(String.raw`(?:^|\n)\s*(\S*:${nonce}\\?>\S*)\s*$`);
  const echo = new RegExp(String.raw`${requestFor(nonce).source}\S*\s*$`);
  const closings = [...pieces.keys()].filter((index) => {
    const { text } = pieces[index]!;
    return !!text?.includes(nonce) && closing.test(text) && !echo.test(`${pieces[index - 1]?.text} ${text}`);
  });
  // Thinking may rehearse the answer, sentinel and all; and a later turn may repeat it.
  const at = closings.find((index) => isWholeBar(controlsAtStart(pieces.slice(index + 1)))) ?? closings.at(-1);
  if (at === undefined) return cutClosingIn(pieces);
  return { at, isBare: !pieces[at]!.text!.replace(closing, '').trim(), isLast: at === closings.at(-1) };
}

/** What is folded away is passed over as the page is read, but would be in the Markdown of a box around it. */
function holdsFolded(body: HTMLElement, thinking: HTMLElement[]): boolean {
  const isVeiled = (block: Element): boolean =>
    block.checkVisibility() && !block.checkVisibility({ visibilityProperty: true });
  const folded = [...all('details', body), ...all(PROSE, body).filter(isVeiled)];
  return folded.some((part) => !thinking.some((box) => contains(box, part)));
}

/** The box around `element` that is drawn as `body` is. */
function twinOf(body: HTMLElement, element: HTMLElement): HTMLElement | undefined {
  const lineage = lineageOf(body);
  return ancestors(element).find((box) => box.localName === body.localName && lineageOf(box) === lineage);
}

/** The smallest boxes that hold this prose, one for each branch of the turn that `body` is not in. */
function boxesOf(prose: Piece[], body: HTMLElement): HTMLElement[] {
  const branches = new Map<HTMLElement, HTMLElement>();
  for (const { element } of prose) {
    const branch = ancestors(element).findLast((box) => !contains(box, body)) ?? element;
    branches.set(branch, boxAround(branches.get(branch) ?? element, element));
  }
  return [...branches.values()];
}

/** The children of a loose body, without the labels and controls before its first prose. */
export function fromFirstProse(body: HTMLElement, pieces: Piece[]): HTMLElement[] {
  const first = pieces.find((piece) => isProse(piece) && contains(body, piece.element))?.element;
  return children(body).slice(children(body).findIndex((child) => contains(child, first)));
}

/**
 * The answer that ends in this sentinel, among the `pieces` of our turn that are not plainly thinking. Other prose before
 * it is left out if it stands under a heading, and joined to it if the site is known to part its answers and draws it
 * alike. Any other is a doubt.
 */
export function findAnswer(
  pieces: Piece[],
  { boxes, asides }: { boxes: HTMLElement[]; asides: Aside[] },
  message: Element,
  nonce: string,
  joins: boolean,
): FoundAnswer | undefined {
  const closing = closingAt(pieces, nonce);
  const end = closing && pieces[closing.at]!.element;
  if (!end || contains(end, message)) return undefined;
  const upToEnd = pieces.slice(0, closing.at + 1);
  const { body, isLoose } = bodyAround(end, closing.isBare, message, upToEnd);
  const goesOn = pieces.slice(closing.at + 1).some((piece) => isText(piece) && closest(piece.element, PROSE));
  const isAside = (element: HTMLElement): boolean =>
    asides.some(({ box }) => contains(box, element) && !contains(box, end)) && !twinOf(body, element);

  const before = upToEnd.filter(({ element }) => !contains(body, element) && !isAside(element));
  const twins = new Set(joins ? before.filter(isText).flatMap(({ element }) => twinOf(body, element) ?? []) : []);
  const outside = before.filter(({ element }) => ![...twins].some((twin) => contains(twin, element)));
  const followsAnotherAnswer = before.some((piece, index) => {
    const controls = isProse(piece, end) ? controlsAtStart(before.slice(index + 1), end) : [];
    return isWholeBar(controls.filter((control) => outside.some(({ element }) => element === control)));
  });
  if (followsAnotherAnswer) return undefined;
  const holdsAside = asides.some(({ box }) => contains(body, box) && !contains(box, end));
  return {
    blocks: [...twins, body],
    doubtful: boxesOf(
      outside.filter((piece) => isProse(piece, end)),
      body,
    ),
    isLoose: isLoose || holdsAside || holdsFolded(body, boxes),
    mayBeThinking: !closing.isLast || asides.some(({ box, isFold }) => contains(box, end) && (isFold || goesOn)),
  };
}

/** The last text of a turn that has no sentinel yet. It shows progress, and proves nothing. */
export function findLatestText(pieces: Piece[], message: Element): HTMLElement | undefined {
  const isNotice = (element: Element): boolean => !!closest(element, '[role="alert"], [role="status"]');
  const at = pieces.findLastIndex((piece) => isProse(piece) && !isNotice(piece.element));
  const end = pieces[at]?.element;
  return end && !contains(end, message) ? bodyAround(end, false, message, pieces.slice(0, at + 1)).body : undefined;
}
