import { requestFor } from './message.ts';
import { lineageOf, PROSE, type Piece } from './pieces.ts';
import { named, nameOf } from './roles.ts';

export interface FoundAnswer {
  blocks: HTMLElement[];
  /** Nothing else in the turn could be a part of it, and nothing in it could be anything else. */
  isSure: boolean;
}

/** What a sentinel with no blank line before it may have joined. */
const COMPOUND = 'ul, ol, table, blockquote, pre, dl';
/** These come with labels of their own. */
const FRAMED = 'pre, code, table, math, img, [aria-hidden="true"]';
const THINKING = /^\s*(?:(?:show|hide) )?(?:thinking|thoughts?|reasoning|(?:已|深度)*思考)/i;
const MAX_LABEL_CHARS = 40;
const CONTROLS_OF_A_BAR = 2;
/** A thinking block or a notice may have two controls. It takes more to say that a turn is over. */
const CONTROLS_OF_A_WHOLE_BAR = 3;

const isText = (piece: Piece): piece is Piece & { text: string } => piece.text !== null;

const isAlike = (one: Element, other: Element): boolean =>
  one.localName === other.localName && one.className === other.className && (!!one.className || one.matches(PROSE));

/** Anything but a label such as "Worked for 2s". `paragraph` shows how this site draws one. */
function isProse({ element, text }: Piece, paragraph?: Element): boolean {
  if (text === null) return false;
  const words = text.replaceAll(/\s+/g, ' ').trim();
  // A small heading names the speaker: "ChatGPT said:".
  const isSentence =
    words.length > MAX_LABEL_CHARS || (!element.matches('h4, h5, h6') && /[^.][.!?:。！？：]$/.test(words));
  return isSentence || !!element.closest(PROSE) || (!!paragraph && isAlike(element, paragraph));
}

/** The unworded or labelled controls at the start of `pieces`, before any more prose. Suggestions are neither. */
function controlsAtStart(pieces: Piece[], paragraph?: Element): HTMLElement[] {
  const end = pieces.findIndex((piece) => isProse(piece, paragraph));
  return pieces
    .slice(0, end < 0 ? undefined : end)
    .filter(({ text, element }) => text === null && (!!element.ariaLabel || !/\S\s+\S/.test(element.textContent)))
    .map(({ element }) => element);
}

const isWholeBar = (controls: HTMLElement[]): boolean =>
  controls.length >= CONTROLS_OF_A_WHOLE_BAR && controls.some((control) => named.copy.test(nameOf(control)));

/** What follows `body` in the conversation. The composer's own controls are outside that. */
function piecesBelow(pieces: Piece[], body: HTMLElement, box: Element | undefined): Piece[] {
  let thread = body;
  while (thread.parentElement && !(box && thread.parentElement.contains(box))) thread = thread.parentElement;
  const below = pieces.slice(pieces.findLastIndex(({ element }) => body.contains(element)) + 1);
  return below.filter(({ element }) => thread.contains(element));
}

/** The action bar under an answer: its first control, and its copy button if one is plainly that. */
export function findActions(
  pieces: Piece[],
  body: HTMLElement,
  box: Element | undefined,
): { first: HTMLElement; copy: HTMLElement | undefined } | undefined {
  const controls = controlsAtStart(piecesBelow(pieces, body, box));
  const copy = controls.find((control) => named.copy.test(nameOf(control)));
  const isBar = controls.length >= CONTROLS_OF_A_BAR || controls.some((control) => named.actions.test(nameOf(control)));
  return copy || isBar ? { first: controls[0]!, copy } : undefined;
}

export function isLastText(pieces: Piece[], body: HTMLElement, box: Element | undefined): boolean {
  return !piecesBelow(pieces, body, box).some((piece) => isProse(piece));
}

/** Whether `body` is one text drawn by one template, or may be a box around several. */
function isOneText(body: HTMLElement, last: HTMLElement, pieces: Piece[]): boolean {
  const lineage = lineageOf(last.parentElement!, body);
  return pieces.filter(isText).every(({ element }) => {
    if (!body.contains(element) || element.closest(`${COMPOUND}, h1, h2, h3, h4, h5, h6`)) return true;
    const child = [...body.children].find((one) => one.contains(element));
    if (!element.matches('p') && !isAlike(element, last)) return !!child?.querySelector(FRAMED);
    return element.localName !== last.localName || lineageOf(element.parentElement!, body) === lineage;
  });
}

/** The text that `end` is the last block of. `isBare` says that the block holds no words of the answer. */
function bodyAround(
  end: HTMLElement,
  isBare: boolean,
  message: Element,
  pieces: Piece[],
): { body: HTMLElement; isSure: boolean } {
  let last = end;
  for (let outer = end.closest<HTMLElement>(COMPOUND); outer && !outer.contains(message);)
    [last, outer] = [outer, outer.parentElement!.closest<HTMLElement>(COMPOUND)];
  const before = pieces.filter(isText).findLast(({ element }) => !last.contains(element));
  let body = last;
  while (before && !body.contains(before.element)) body = body.parentElement!;
  if (body.contains(message)) return { body: last, isSure: true };
  if (isOneText(body, last, pieces)) return { body, isSure: true };
  return isBare && last === end ? { body, isSure: false } : { body: last, isSure: true };
}

/** Where the answer ends: in this sentinel, on a line of its own. */
function closingAt(pieces: Piece[], nonce: string): { at: number; isBare: boolean; isLast: boolean } | undefined {
  const closing = new RegExp(String.raw`(?:^|\n)\s*(\S*:${nonce}\\?>\S*)\s*$`);
  const echo = new RegExp(String.raw`${requestFor(nonce).source}\S*\s*$`);
  const closings = [...pieces.keys()].filter((index) => {
    const { text } = pieces[index]!;
    return !!text?.includes(nonce) && closing.test(text) && !echo.test(`${pieces[index - 1]?.text} ${text}`);
  });
  // Thinking may rehearse the answer, sentinel and all; and a later turn may repeat it.
  const at = closings.find((index) => isWholeBar(controlsAtStart(pieces.slice(index + 1)))) ?? closings.at(-1);
  if (at === undefined) return undefined;
  return { at, isBare: !pieces[at]!.text!.replace(closing, '').trim(), isLast: at === closings.at(-1) };
}

/** The boxes that open with an unfolded heading, or one that speaks of thinking, and hold text. */
function asidesIn(pieces: Piece[]): { box: HTMLElement; isUnfolded: boolean }[] {
  return pieces.flatMap((piece, index) => {
    const { element: heading, text } = piece;
    const isUnfolded = heading.ariaExpanded === 'true';
    const isHeading =
      isUnfolded || (!heading.ariaExpanded && !isProse(piece) && THINKING.test(text ?? nameOf(heading)));
    const content = isHeading && pieces.slice(index + 1).find((later) => isProse(later));
    if (!content) return [];
    let box = heading;
    while (!box.contains(content.element)) box = box.parentElement!;
    return pieces.slice(0, index).some((earlier) => isProse(earlier) && box.contains(earlier.element))
      ? []
      : { box, isUnfolded };
  });
}

/** What is folded away is passed over as the page is read, but would be in the Markdown of a box around it. */
function holdsFolded(body: HTMLElement): boolean {
  const isVeiled = (block: Element): boolean =>
    block.checkVisibility() && !block.checkVisibility({ visibilityProperty: true });
  return !!body.querySelector('details') || [...body.querySelectorAll(PROSE)].some(isVeiled);
}

/** The box around `element` that is drawn as `body` is. */
function twinOf(body: HTMLElement, element: HTMLElement): HTMLElement | undefined {
  const lineage = lineageOf(body);
  for (let box: HTMLElement | null = element; box; box = box.parentElement)
    if (box.localName === body.localName && lineageOf(box) === lineage) return box;
  return undefined;
}

/**
 * The answer that ends in this sentinel, among the `pieces` of our turn. Other prose before it is left out if it is
 * plainly thinking, and joined to it if the site is known to part its answers and draws it alike. Any other is a doubt.
 */
export function findAnswer(pieces: Piece[], message: Element, nonce: string, joins: boolean): FoundAnswer | undefined {
  const closing = closingAt(pieces, nonce);
  const end = closing && pieces[closing.at]!.element;
  if (!end || end.contains(message)) return undefined;
  const upToEnd = pieces.slice(0, closing.at + 1);
  const { body, isSure } = bodyAround(end, closing.isBare, message, upToEnd);
  const asides = asidesIn(upToEnd);
  const goesOn = pieces.slice(closing.at + 1).some((piece) => isText(piece) && piece.element.closest(PROSE));
  const mayBeThinking =
    !closing.isLast ||
    holdsFolded(body) ||
    asides.some(({ box, isUnfolded }) => (box.contains(end) ? isUnfolded || goesOn : body.contains(box)));
  const isThinking = (element: HTMLElement): boolean =>
    asides.some(({ box }) => box.contains(element) && !box.contains(end)) && !twinOf(body, element);

  const before = upToEnd.filter(({ element }) => !body.contains(element) && !isThinking(element));
  const twins = new Set(joins ? before.filter(isText).flatMap(({ element }) => twinOf(body, element) ?? []) : []);
  const outside = before.filter(({ element }) => ![...twins].some((twin) => twin.contains(element)));
  const followsAnotherAnswer = before.some((piece, index) => {
    const controls = isProse(piece, end) ? controlsAtStart(before.slice(index + 1), end) : [];
    return isWholeBar(controls.filter((control) => outside.some(({ element }) => element === control)));
  });
  if (followsAnotherAnswer) return undefined;
  return {
    blocks: [...twins, body],
    isSure: isSure && !mayBeThinking && !outside.some((piece) => isProse(piece, end)),
  };
}

/** The last text of a turn that has no sentinel yet. It shows progress, and proves nothing. */
export function findLatestText(pieces: Piece[], message: Element): HTMLElement | undefined {
  const isNotice = (element: Element): boolean => !!element.closest('[role="alert"], [role="status"]');
  const at = pieces.findLastIndex((piece) => isProse(piece) && !isNotice(piece.element));
  const end = pieces[at]?.element;
  return end && !end.contains(message) ? bodyAround(end, false, message, pieces.slice(0, at + 1)).body : undefined;
}
