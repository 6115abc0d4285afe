import { SENTINEL_REQUEST } from '../../../../../machines/round/sentinel.ts';
import { children } from '../../dom/flat-tree.ts';
import { closest, shown, textIn } from '../query.ts';
import { controlName, controlsIn, isControl, NAMES, PAGE_CHROME } from './heuristics.ts';
import { blockOf, isProse, isSkipped, PROSE_BLOCK, segmentsAfter, templateSignature } from './segments.ts';

/** The sentinel request as a pattern. A page may wrap or collapse its spaces. */
const REQUEST = SENTINEL_REQUEST.replaceAll(' ', String.raw`\s*`);

/** Matches a prompt's last line. A match is always a prompt or its echo, never the end of an answer. */
export const sentinelRequestPattern = (nonce = String.raw`\w+`): RegExp =>
  new RegExp(String.raw`${REQUEST}\s*\S*:${nonce}\\?>`);

/** Whether this may be a conversation's title, which often repeats the first prompt. */
const isTitle = (element: Element): boolean =>
  element.matches('a, header, [role="banner"]') ||
  isControl(element) ||
  getComputedStyle(element).textOverflow === 'ellipsis';

/** Finds the first message that asks for this sentinel or, with no nonce, for any sentinel. */
export function findMessage(nonce?: string, isNoMessage?: (element: Element) => boolean): HTMLElement | undefined {
  const [pattern, body] = [sentinelRequestPattern(nonce), document.body as HTMLElement | null];
  if (!body || !pattern.test(textIn(body))) return undefined;

  function firstMatching(within: HTMLElement): HTMLElement | undefined {
    const matching = children(within).filter((child) => pattern.test(textIn(child)));
    if (matching.length === 0) return within;
    for (const child of matching) {
      const inner = !isSkipped(child) && !isTitle(child) && !isNoMessage?.(child) && firstMatching(child);
      if (inner) return inner;
    }
    return undefined;
  }

  const found = firstMatching(body);
  return found && found !== body ? blockOf(found) : undefined;
}

/** Finds the next user message: one with the same markup as ours, or another round's prompt. */
export function findNextMessage(message: HTMLElement, nonce: string, box?: Element): HTMLElement | undefined {
  const [signature, anyRequest] = [templateSignature(message), sentinelRequestPattern()];
  const segments = segmentsAfter(message, [box]);
  const hasOurMarkup = (element: Element): boolean =>
    element.localName === message.localName && templateSignature(element) === signature;
  // The first prose after our message is the reply. If it has the same markup, markup cannot identify the author.
  const reply = segments.find((segment) => isProse(segment, message));
  const isDistinctive = !reply || !hasOurMarkup(reply.element);
  return segments.find(
    ({ element, text }) =>
      text !== null && ((anyRequest.test(text) && !text.includes(nonce)) || (isDistinctive && hasOurMarkup(element))),
  )?.element;
}

/** Whether a conversation is rendered: the page has a surf prompt, or a message's action buttons. */
export function showsMessages(): boolean {
  if (findMessage()) return true;
  return controlsIn(document).some(
    (control) =>
      [NAMES.copy, NAMES.actions].some((name) => name.test(controlName(control))) &&
      !closest(control, `${PAGE_CHROME}, header`),
  );
}

export const textBlocks = (): HTMLElement[] =>
  shown(PROSE_BLOCK).filter((block) => !closest(block, `${PAGE_CHROME}, header, :read-write`));

/** Scrolls to the first text. A virtualised list unmounts the message above a long answer until then. */
export function scrollToFirstText(): void {
  const [first] = textBlocks();
  if (first && first.getBoundingClientRect().top < innerHeight / 4)
    first.scrollIntoView({ block: 'center', behavior: 'instant' });
}
