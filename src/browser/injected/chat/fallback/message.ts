import { SENTINEL_REQUEST } from '../../../../../machines/round/sentinel.ts';
import { shown } from '../dom.ts';
import { children, closest, textIn } from '../tree.ts';
import { blockOf, isPassedOver, isProse, lineageOf, piecesAfter, PROSE } from './pieces.ts';
import { controlsIn, isControl, named, nameOf, SURROUNDINGS } from './roles.ts';

/** A page may break or fold the spaces. */
const REQUEST = SENTINEL_REQUEST.replaceAll(' ', String.raw`\s*`);

/** The last line of a prompt. Wherever it stands it is a prompt or its echo, and never the end of an answer. */
export const requestFor = (nonce = String.raw`\w+`): RegExp => new RegExp(String.raw`${REQUEST}\s*\S*:${nonce}\\?>`);

/** A conversation's title is often its first prompt. */
const isTitle = (element: Element): boolean =>
  element.matches('a, header, [role="banner"]') ||
  isControl(element) ||
  getComputedStyle(element).textOverflow === 'ellipsis';

function firstSaying(
  pattern: RegExp,
  within: Element,
  isNoMessage: (element: Element) => boolean,
): Element | undefined {
  const saying = children(within).filter((child) => pattern.test(textIn(child)));
  if (saying.length === 0) return within;
  for (const child of saying) {
    const found = !isPassedOver(child) && !isTitle(child) && !isNoMessage(child);
    const inner = found && firstSaying(pattern, child, isNoMessage);
    if (inner) return inner;
  }
  return undefined;
}

/** The first place in the conversation that asks for this sentinel or, with none given, for any. */
export function findMessage(
  nonce: string | undefined,
  isNoMessage: (element: Element) => boolean,
): HTMLElement | undefined {
  const [pattern, body] = [requestFor(nonce), document.body as HTMLElement | null];
  if (!body || !pattern.test(textIn(body))) return undefined;
  const found = firstSaying(pattern, body, isNoMessage);
  return found && found !== body ? blockOf(found as HTMLElement) : undefined;
}

/** The user's next: drawn as ours is, or another round's. */
export function findNextMessage(
  message: HTMLElement,
  nonce: string,
  box: Element | undefined,
): HTMLElement | undefined {
  const [lineage, anyRequest] = [lineageOf(message), requestFor()];
  const pieces = piecesAfter(message, [box]);
  const isDrawnAsOurs = (element: Element): boolean =>
    element.localName === message.localName && lineageOf(element) === lineage;
  // The first prose after our message is the reply. If that is drawn alike, the drawing tells nobody apart.
  const reply = pieces.find((piece) => isProse(piece, message));
  const tellsApart = !reply || !isDrawnAsOurs(reply.element);
  return pieces.find(
    ({ element, text }) =>
      text !== null && ((anyRequest.test(text) && !text.includes(nonce)) || (tellsApart && isDrawnAsOurs(element))),
  )?.element;
}

/** Whether a conversation has been drawn: it has a prompt of ours, or a message's actions. */
export function showsMessages(): boolean {
  if (findMessage(undefined, () => false)) return true;
  return controlsIn(document).some(
    (control) =>
      [named.copy, named.actions].some((name) => name.test(nameOf(control))) &&
      !closest(control, `${SURROUNDINGS}, header`),
  );
}

export const textBlocks = (): HTMLElement[] =>
  shown(PROSE).filter((block) => !closest(block, `${SURROUNDINGS}, header, :read-write`));

/** A virtual list drops the message above a long answer, and draws it again when that answer's start is in view. */
export function scrollToFirstText(): void {
  const [first] = textBlocks();
  if (first && first.getBoundingClientRect().top < innerHeight / 4)
    first.scrollIntoView({ block: 'center', behavior: 'instant' });
}
