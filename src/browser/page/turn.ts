import { inherited, shown } from './dom.ts';
import { findActions, findAnswer, findLatestText, isLastText } from './fallback/answer.ts';
import { findMessage, findNextMessage } from './fallback/message.ts';
import { piecesAfter, type Piece } from './fallback/pieces.ts';
import { NOTHING, type AnswerLook, type Hook, type Layout } from './types.ts';

const TAIL_CHARS = 200;
const BARE_SENTINEL = /^<<<[\w:-]+>>>$/;

const follows = (node: Node, earlier: Node): boolean =>
  !!(earlier.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING);

function once<Value>(compute: () => Value): () => Value {
  let kept: [Value] | undefined;
  return () => (kept ??= [compute()])[0];
}

interface Body {
  blocks: HTMLElement[];
  /** `guess` is the latest text of a turn in which neither the selector nor the sentinel finds an answer. */
  foundBy: 'selector' | 'sentinel' | 'guess';
  isSure: boolean;
}

/**
 * Our message, and the stretch of the page from there to the user's next, as they are at this moment. Positions and
 * counts are never trusted. Where a selector misses, the fallback looks for that one part.
 */
export class Turn {
  private readonly pieces = once((): Piece[] => piecesAfter(this.message, [this.nextMessage, this.composerBox()]));
  private readonly body = once(() => this.findBody());
  /** Only an answer that may be over is worth the search. */
  private readonly actions = once(() => {
    const last = this.blocks.at(-1);
    const mayBeOver = last && (this.body().foundBy !== 'selector' || this.text.includes(this.nonce));
    return mayBeOver ? findActions(this.pieces(), last, this.composerBox()) : undefined;
  });

  private constructor(
    private readonly layout: Layout,
    readonly nonce: string,
    private readonly composerBox: () => Element | undefined,
    /** Null if it was the fallback that found the message. */
    readonly index: number | null,
    readonly message: HTMLElement,
    private readonly nextMessage: HTMLElement | undefined,
  ) {}

  /** The first with the nonce: a later message may quote it. */
  static find(layout: Layout, nonce: string, findComposerBox: () => Element | undefined): Turn | undefined {
    const box = once(findComposerBox);
    const messages = shown(layout.userText);
    const index = messages.findIndex(
      ({ textContent }) => textContent.includes(`:${nonce}>`) || textContent.includes(`:${nonce}\\>`),
    );
    if (index >= 0) return new Turn(layout, nonce, box, index, messages[index]!, messages[index + 1]);

    const message = findMessage(nonce, (element) => element.matches(layout.answer) || element === box());
    if (message) return new Turn(layout, nonce, box, null, message, findNextMessage(message, nonce, box()));
    // A virtual list drops the message above a long answer, and draws it again when that answer's start is in view.
    if (messages.length === 0) shown(layout.answer)[0]?.scrollIntoView({ block: 'start', behavior: 'instant' });
    return undefined;
  }

  get isLast(): boolean {
    return !this.nextMessage;
  }

  get blocks(): HTMLElement[] {
    return this.body().blocks;
  }

  get isSure(): boolean {
    return this.body().isSure;
  }

  get text(): string {
    return this.blocks.map(({ textContent }) => textContent).join('\n');
  }

  get isBusy(): boolean {
    const isMarkedBusy = this.body().foundBy !== 'selector' && !!this.blocks[0]?.closest('[aria-busy="true"]');
    return isMarkedBusy || this.within(this.layout.activity).length > 0;
  }

  get finishSign(): HTMLElement | undefined {
    return this.knownFinishSign ?? this.actions()?.first;
  }

  /** Where a site has no such sign, a known answer's sentinel and the end of all activity must do. */
  get looksFinished(): boolean {
    return this.needsNoSign || !!this.finishSign;
  }

  get copyButton(): HTMLElement | undefined {
    return this.knownCopyButton ?? this.actions()?.copy;
  }

  get fallback(): Hook[] {
    const used: [Hook, unknown][] = [
      ['userText', this.index === null],
      ['answer', this.body().foundBy === 'sentinel'],
      ['finished', !this.needsNoSign && !this.knownFinishSign && this.actions()],
      ['copy', this.layout.copy !== NOTHING && !this.knownCopyButton && this.actions()?.copy],
    ];
    return used.flatMap(([hook, isUsed]) => (isUsed ? hook : []));
  }

  within(selector: string): HTMLElement[] {
    return shown(selector).filter(
      (element) => follows(element, this.message) && !(this.nextMessage && follows(element, this.nextMessage)),
    );
  }

  lookAtAnswer(): AnswerLook | null {
    const { blocks, text, layout, isSure } = this;
    const answer = blocks.at(-1);
    if (!answer) return null;
    let digest = 0;
    for (let index = 0; index < text.length; index++) digest = (Math.imul(digest, 31) + text.charCodeAt(index)) | 0;
    return {
      id: inherited(answer, layout.answerId),
      model: inherited(answer, layout.answerModel),
      chars: text.length,
      // A guess that ends in the sentinel is an echo of our prompt.
      tail: this.body().foundBy === 'guess' ? '' : text.trimEnd().slice(-TAIL_CHARS),
      digest,
      isSure,
    };
  }

  private get needsNoSign(): boolean {
    return this.layout.finished === NOTHING && this.body().foundBy === 'selector' && this.blocks.length > 0;
  }

  private get knownFinishSign(): HTMLElement | undefined {
    const { finished, answer } = this.layout;
    // The sign is the turn's, and says nothing of a text that more text follows.
    if (this.body().foundBy === 'sentinel' && !isLastText(this.pieces(), this.blocks.at(-1)!, this.composerBox()))
      return undefined;
    return this.within(finished).find((sign) => !sign.closest(answer));
  }

  private get knownCopyButton(): HTMLElement | undefined {
    return this.within(this.layout.copy).find((button) => !button.closest(this.layout.answer));
  }

  private findBody(): Body {
    const { layout, message, nonce } = this;
    // A site may draw our message as it draws an answer.
    const matches = this.within(layout.answer).filter((block) => !message.contains(block));
    const outermost = matches.filter((block) => !block.parentElement?.closest(layout.answer));
    const blocks = layout.joinsAnswer ? outermost : matches.slice(-1);
    const isRedesigned = this.index === null;
    // A selector that has come to match each paragraph leaves nothing but the sentinel in the last.
    const isFragment = matches.length > 1 && !layout.joinsAnswer && BARE_SENTINEL.test(blocks[0]!.textContent.trim());
    // On a page that has changed, what tells thinking or a later turn from a part of the answer may have changed too.
    const known: Body = {
      blocks,
      foundBy: 'selector',
      isSure: !isFragment && (!isRedesigned || outermost.length === 1),
    };
    if (blocks.some(({ textContent }) => textContent.includes(nonce))) return known;

    const rest = new Range();
    rest.selectNodeContents(document.body);
    rest.setStartAfter(message);
    const found = rest.toString().includes(nonce)
      ? findAnswer(this.pieces(), message, nonce, layout.joinsAnswer)
      : undefined;
    const end = found?.blocks.at(-1);
    if (end && blocks.every((block) => follows(end, block) || end.contains(block)))
      return { ...found!, foundBy: 'sentinel' };
    const mayGuess = blocks.length === 0 && (isRedesigned || layout.answer === NOTHING);
    const latest = mayGuess ? findLatestText(this.pieces(), message) : undefined;
    return latest ? { blocks: [latest], foundBy: 'guess', isSure: false } : known;
  }
}
