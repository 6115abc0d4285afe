import { inherited, shown } from './dom.ts';
import { findActions, isLastText } from './fallback/actions.ts';
import { findAnswer, findLatestText, fromFirstProse, type FoundAnswer } from './fallback/answer.ts';
import { findMessage, findNextMessage } from './fallback/message.ts';
import { piecesAfter, type Piece } from './fallback/pieces.ts';
import { isDisabled } from './fallback/roles.ts';
import { findThinking, type Thinking } from './fallback/thinking.ts';
import { holdsPlaceholder } from './loading.ts';
import { closest, contains, follows, nodesAfter, parent, textIn } from './tree.ts';
import { NOTHING, type AnswerLook, type Hook, type Layout } from './types.ts';

const TAIL_CHARS = 200;
const BARE_SENTINEL = /^<<<[\w:-]+>>>$/;
const MAX_DOUBTFUL_PARTS = 6;

function once<Value>(compute: () => Value): () => Value {
  let kept: [Value] | undefined;
  return () => (kept ??= [compute()])[0];
}

interface Body extends FoundAnswer {
  /** `guess` is the latest text of a turn in which neither the selector nor the sentinel finds an answer. */
  foundBy: 'selector' | 'sentinel' | 'guess';
}

/**
 * Our message, and the stretch of the page from there to the user's next, as they are at this moment. Positions and
 * counts are never trusted. Where a selector misses, the fallback looks for that one part.
 */
export class Turn {
  private readonly allPieces = once((): Piece[] => piecesAfter(this.message, [this.nextMessage, this.composerBox()]));
  /** Reading the whole turn is slow, so where a selector finds the answer it waits until a sentinel shows. */
  private readonly thinking = once((): Thinking =>
    this.showsSentinel() || this.mayGuess ? findThinking(this.allPieces(), this.message) : { boxes: [], asides: [] },
  );
  private readonly pieces = once((): Piece[] => this.allPieces().filter(({ element }) => !this.isThinking(element)));
  private readonly showsSentinel = once((): boolean => this.textAfterMessage().includes('<<<'));
  private readonly body = once(() => this.findBody());
  /** Only an answer that may be over is worth the search. */
  private readonly actions = once(() => {
    const last = this.blocks.at(-1);
    const mayBeOver = last && (this.body().foundBy !== 'selector' || this.showsSentinel());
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
    const index = messages.findIndex((message) => new RegExp(String.raw`:${nonce}\\?>`).test(textIn(message)));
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

  /** The boxes of thinking, which are left out of the blocks wherever they stand within them. */
  get omitted(): HTMLElement[] {
    return this.thinking().boxes;
  }

  /** Nothing else in the turn could be a part of the answer, and nothing in its blocks could be anything else. */
  get isSure(): boolean {
    const { doubtful, isLoose, mayBeThinking } = this.body();
    return doubtful.length === 0 && !isLoose && !mayBeThinking;
  }

  /** The ways to draw the line around the answer, widest first, each with the prose that it leaves out. */
  get readings(): { blocks: HTMLElement[]; leftOut: HTMLElement[] }[] {
    const { blocks, doubtful, isLoose } = this.body();
    const bodies = isLoose ? [blocks, blocks.flatMap((block) => fromFirstProse(block, this.pieces()))] : [blocks];
    const cuts = [...doubtful.keys(), doubtful.length].filter(
      (at) => at === 0 || at > doubtful.length - MAX_DOUBTFUL_PARTS,
    );
    return cuts.flatMap((at) =>
      bodies.map((body) => ({ blocks: [...doubtful.slice(at), ...body], leftOut: doubtful.slice(0, at) })),
    );
  }

  get text(): string {
    return this.blocks.map((block) => textIn(block, this.omitted)).join('\n');
  }

  /** The sentinel is in the turn's thinking, and in no answer. */
  get endsInThinking(): boolean {
    const folds = this.within('details');
    return (
      !this.text.includes(this.nonce) && [...this.omitted, ...folds].some((box) => textIn(box).includes(this.nonce))
    );
  }

  get isBusy(): boolean {
    const [first] = this.blocks;
    const isMarkedBusy = this.body().foundBy !== 'selector' && !!first && !!closest(first, '[aria-busy="true"]');
    return isMarkedBusy || this.within(this.layout.activity).length > 0;
  }

  /** A lone paragraph's placeholders stand beside it. */
  get isLoading(): boolean {
    const around = (block: HTMLElement): HTMLElement =>
      block.matches('p') && !contains(parent(block)!, this.message) ? parent(block)! : block;
    return this.showsSentinel() && this.blocks.some((block) => holdsPlaceholder(around(block)));
  }

  get hasDisabledActions(): boolean {
    return !!this.actions()?.isDisabled;
  }

  get finishSign(): HTMLElement | undefined {
    return this.hasDisabledActions ? undefined : (this.knownFinishSign ?? this.actions()?.first);
  }

  get copyButton(): HTMLElement | undefined {
    return this.knownCopyButton ?? this.actions()?.copy;
  }

  get fallback(): Hook[] {
    const hasSign = this.layout.finished !== NOTHING;
    const used: [Hook, unknown][] = [
      ['userText', this.index === null],
      ['answer', this.body().foundBy === 'sentinel'],
      ['finished', (hasSign || this.body().foundBy !== 'selector') && !this.knownFinishSign && this.actions()],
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
      mayBeThinking: this.body().mayBeThinking,
      isLoading: this.isLoading,
    };
  }

  private get mayGuess(): boolean {
    return this.index === null || this.layout.answer === NOTHING;
  }

  private get knownFinishSign(): HTMLElement | undefined {
    const { finished, answer } = this.layout;
    // The sign is the turn's, and says nothing of a text that more text follows.
    if (this.body().foundBy === 'sentinel' && !isLastText(this.pieces(), this.blocks.at(-1)!, this.composerBox()))
      return undefined;
    return this.within(finished).find((sign) => !closest(sign, answer) && !isDisabled(sign));
  }

  private get knownCopyButton(): HTMLElement | undefined {
    return this.within(this.layout.copy).find((button) => !closest(button, this.layout.answer));
  }

  private isThinking(element: Element): boolean {
    return this.omitted.some((box) => contains(box, element));
  }

  private textAfterMessage(): string {
    return nodesAfter(this.message)
      .map((node) => (node instanceof Element ? textIn(node) : node.textContent))
      .join('');
  }

  /** A selector says where answers are drawn, but thinking and notes are often drawn in the same way. */
  private bodyBySelector(): Body {
    const { layout, message } = this;
    const isInFold = (block: HTMLElement): boolean => {
      const fold = closest(block, 'details');
      return !!fold && !contains(fold, message);
    };
    // A site may draw our message as it draws an answer.
    const matches = this.within(layout.answer).filter(
      (block) => !contains(message, block) && !isInFold(block) && !this.isThinking(block),
    );
    const outermost = matches.filter((block) => !closest(parent(block)!, layout.answer));
    const blocks = layout.joinsAnswer ? outermost : matches.slice(-1);
    const last = blocks.at(-1);
    // A selector that has come to match each paragraph leaves nothing but the sentinel in the last.
    const isFragment = matches.length > 1 && !layout.joinsAnswer && BARE_SENTINEL.test(textIn(last!).trim());
    // On a page that has changed, what tells thinking or a later turn from a part of the answer may have changed too.
    const isInDoubt = isFragment || (this.index === null && outermost.length > 1);
    return {
      blocks,
      foundBy: 'selector',
      doubtful: isInDoubt ? outermost.filter((block) => !contains(block, last) && !blocks.includes(block)) : [],
      isLoose: isInDoubt,
      mayBeThinking: this.thinking().asides.some(({ box, isFold }) => isFold && contains(box, last)),
    };
  }

  private findBody(): Body {
    const { layout, message, nonce } = this;
    const known = this.bodyBySelector();
    if (known.blocks.some((block) => textIn(block, this.omitted).includes(nonce))) return known;

    const found =
      this.showsSentinel() && findAnswer(this.pieces(), this.thinking(), message, nonce, layout.joinsAnswer);
    const end = found ? found.blocks.at(-1) : undefined;
    const isBeyond = (block: HTMLElement): boolean =>
      textIn(end!).includes(nonce) && (follows(end!, block) || contains(end!, block));
    if (found && known.blocks.every(isBeyond)) return { ...found, foundBy: 'sentinel' };
    const latest = known.blocks.length === 0 && this.mayGuess ? findLatestText(this.pieces(), message) : undefined;
    return latest ? { ...known, blocks: [latest], foundBy: 'guess', isLoose: true } : known;
  }
}
