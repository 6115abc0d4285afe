import { parentOf } from '../dom/flat-tree.ts';
import { findActionBar, isLastText } from './fallback/action-bar.ts';
import { findAnswer, findLatestText, fromFirstProse, type FoundAnswer } from './fallback/answer.ts';
import { isDisabled } from './fallback/heuristics.ts';
import { segmentsAfter, type Segment } from './fallback/segments.ts';
import { findThinking, type Thinking } from './fallback/thinking.ts';
import { findMessage, findNextMessage } from './fallback/user-message.ts';
import { holdsLoadingIndicator } from './loading.ts';
import { closest, contains, follows, inheritedAttribute, nodesAfter, shown, textIn } from './query.ts';
import { NOTHING, type AnswerSnapshot, type Layout, type SelectorName } from './types.ts';

const TAIL_CHARS = 200;
const BARE_SENTINEL = /^<<<[\w:-]+>>>$/;
const MAX_AMBIGUOUS_PARTS = 6;

function once<Value>(compute: () => Value): () => Value {
  let kept: [Value] | undefined;
  return () => (kept ??= [compute()])[0];
}

interface Body extends FoundAnswer {
  /** `guess` means the turn's latest text, used when neither the selector nor the sentinel finds an answer. */
  foundBy: 'selector' | 'sentinel' | 'guess';
}

/**
 * A snapshot of our message and of the page from there to the next user message. The message is found by its nonce,
 * never by position or count. Where a selector misses, the fallback searches for that one element.
 */
export class Turn {
  private readonly allSegments = once((): Segment[] =>
    segmentsAfter(this.message, [this.nextMessage, this.composerBox()]),
  );
  /** Reading the whole turn is slow, so if a selector finds the answer, this waits until a sentinel appears. */
  private readonly thinking = once((): Thinking =>
    this.showsSentinel() || this.mayGuess
      ? findThinking(this.allSegments(), this.message)
      : { boxes: [], possible: [] },
  );
  private readonly segments = once((): Segment[] =>
    this.allSegments().filter(({ element }) => !this.isThinking(element)),
  );
  private readonly showsSentinel = once((): boolean => this.textAfterMessage().includes('<<<'));
  private readonly body = once(() => this.findBody());
  /** The action bar. It is searched for only once the answer may be finished. */
  private readonly actions = once(() => {
    const last = this.blocks.at(-1);
    const mayBeOver = last && (this.body().foundBy !== 'selector' || this.showsSentinel());
    return mayBeOver ? findActionBar(this.segments(), last, this.composerBox()) : undefined;
  });

  private constructor(
    private readonly layout: Layout,
    readonly nonce: string,
    private readonly composerBox: () => Element | undefined,
    /** The message's position among the user messages. Null if the fallback found the message. */
    readonly index: number | null,
    readonly message: HTMLElement,
    private readonly nextMessage: HTMLElement | undefined,
  ) {}

  /** Finds the first message with the nonce, since a later message may quote it. */
  static find(layout: Layout, nonce: string, findComposerBox: () => Element | undefined): Turn | undefined {
    const box = once(findComposerBox);
    const messages = shown(layout.userText);
    const index = messages.findIndex((message) => new RegExp(String.raw`:${nonce}\\?>`).test(textIn(message)));
    if (index >= 0) return new Turn(layout, nonce, box, index, messages[index]!, messages[index + 1]);

    const message = findMessage(nonce, (element) => element.matches(layout.answer) || element === box());
    if (message) return new Turn(layout, nonce, box, null, message, findNextMessage(message, nonce, box()));
    // A virtualised list unmounts the message above a long answer until the answer's start is in view.
    if (messages.length === 0) shown(layout.answer)[0]?.scrollIntoView({ block: 'start', behavior: 'instant' });
    return undefined;
  }

  get isLast(): boolean {
    return !this.nextMessage;
  }

  get blocks(): HTMLElement[] {
    return this.body().blocks;
  }

  /** The boxes that hold thinking. They are excluded from `blocks`, however deeply they are nested. */
  get omitted(): HTMLElement[] {
    return this.thinking().boxes;
  }

  /** Whether `blocks` is unambiguously the whole answer and nothing else. */
  get isSure(): boolean {
    const { ambiguous, mayHoldMore, mayBeThinking } = this.body();
    return ambiguous.length === 0 && !mayHoldMore && !mayBeThinking;
  }

  /** The possible extents of the answer, widest first, each with the prose that it leaves out. */
  get candidates(): { blocks: HTMLElement[]; leftOut: HTMLElement[] }[] {
    const { blocks, ambiguous, mayHoldMore } = this.body();
    const bodies = mayHoldMore ? [blocks, blocks.flatMap((block) => fromFirstProse(block, this.segments()))] : [blocks];
    const cuts = [...ambiguous.keys(), ambiguous.length].filter(
      (at) => at === 0 || at > ambiguous.length - MAX_AMBIGUOUS_PARTS,
    );
    return cuts.flatMap((at) =>
      bodies.map((body) => ({ blocks: [...ambiguous.slice(at), ...body], leftOut: ambiguous.slice(0, at) })),
    );
  }

  get text(): string {
    return this.blocks.map((block) => textIn(block, this.omitted)).join('\n');
  }

  /** Whether the sentinel is in the turn's thinking and not in an answer. */
  get endsInThinking(): boolean {
    const details = this.within('details');
    return (
      !this.text.includes(this.nonce) && [...this.omitted, ...details].some((box) => textIn(box).includes(this.nonce))
    );
  }

  get isBusy(): boolean {
    const [first] = this.blocks;
    const isMarkedBusy = this.body().foundBy !== 'selector' && !!first && !!closest(first, '[aria-busy="true"]');
    return isMarkedBusy || this.within(this.layout.activity).length > 0;
  }

  /** Whether a part of the answer is still loading. A lone paragraph's loading indicators are its siblings. */
  get isLoading(): boolean {
    const around = (block: HTMLElement): HTMLElement =>
      block.matches('p') && !contains(parentOf(block)!, this.message) ? parentOf(block)! : block;
    return this.showsSentinel() && this.blocks.some((block) => holdsLoadingIndicator(around(block)));
  }

  get hasDisabledActions(): boolean {
    return !!this.actions()?.isDisabled;
  }

  get finishedMarker(): HTMLElement | undefined {
    return this.hasDisabledActions ? undefined : (this.knownFinishedMarker ?? this.actions()?.first);
  }

  get copyButton(): HTMLElement | undefined {
    return this.knownCopyButton ?? this.actions()?.copy;
  }

  get fallback(): SelectorName[] {
    const hasMarker = this.layout.finished !== NOTHING;
    const used: [SelectorName, unknown][] = [
      ['userText', this.index === null],
      ['answer', this.body().foundBy === 'sentinel'],
      ['finished', (hasMarker || this.body().foundBy !== 'selector') && !this.knownFinishedMarker && this.actions()],
      ['copy', this.layout.copy !== NOTHING && !this.knownCopyButton && this.actions()?.copy],
    ];
    return used.flatMap(([name, isUsed]) => (isUsed ? name : []));
  }

  within(selector: string): HTMLElement[] {
    return shown(selector).filter(
      (element) => follows(element, this.message) && !(this.nextMessage && follows(element, this.nextMessage)),
    );
  }

  snapshotAnswer(): AnswerSnapshot | null {
    const { blocks, text, layout, isSure } = this;
    const answer = blocks.at(-1);
    if (!answer) return null;
    let digest = 0;
    for (let index = 0; index < text.length; index++) digest = (Math.imul(digest, 31) + text.charCodeAt(index)) | 0;
    return {
      id: inheritedAttribute(answer, layout.answerId),
      model: inheritedAttribute(answer, layout.answerModel),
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

  private get knownFinishedMarker(): HTMLElement | undefined {
    const { finished, answer } = this.layout;
    // The finished marker belongs to the whole turn, so it proves nothing about a text that more text follows.
    if (this.body().foundBy === 'sentinel' && !isLastText(this.segments(), this.blocks.at(-1)!, this.composerBox()))
      return undefined;
    return this.within(finished).find((marker) => !closest(marker, answer) && !isDisabled(marker));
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

  /** The answer according to the site's selector, excluding thinking and notes, which often match it too. */
  private bodyBySelector(): Body {
    const { layout, message } = this;
    const isInDetails = (block: HTMLElement): boolean => {
      const details = closest(block, 'details');
      return !!details && !contains(details, message);
    };
    // A site may render our message with the same markup as an answer.
    const matches = this.within(layout.answer).filter(
      (block) => !contains(message, block) && !isInDetails(block) && !this.isThinking(block),
    );
    const outermost = matches.filter((block) => !closest(parentOf(block)!, layout.answer));
    const blocks = layout.joinsAnswer ? outermost : matches.slice(-1);
    const last = blocks.at(-1);
    // If the selector now matches each paragraph, the last match holds only the sentinel.
    const isFragment = matches.length > 1 && !layout.joinsAnswer && BARE_SENTINEL.test(textIn(last!).trim());
    // After a redesign, the markup that separates the answer from thinking or a later turn may have changed too.
    const isAmbiguous = isFragment || (this.index === null && outermost.length > 1);
    return {
      blocks,
      foundBy: 'selector',
      ambiguous: isAmbiguous ? outermost.filter((block) => !contains(block, last) && !blocks.includes(block)) : [],
      mayHoldMore: isAmbiguous,
      mayBeThinking: this.thinking().possible.some(({ box, isToggle }) => isToggle && contains(box, last)),
    };
  }

  private findBody(): Body {
    const { layout, message, nonce } = this;
    const known = this.bodyBySelector();
    if (known.blocks.some((block) => textIn(block, this.omitted).includes(nonce))) return known;

    const found =
      this.showsSentinel() && findAnswer(this.segments(), this.thinking(), message, nonce, layout.joinsAnswer);
    const end = found ? found.blocks.at(-1) : undefined;
    const isBeyond = (block: HTMLElement): boolean =>
      textIn(end!).includes(nonce) && (follows(end!, block) || contains(end!, block));
    if (found && known.blocks.every(isBeyond)) return { ...found, foundBy: 'sentinel' };
    const latest = known.blocks.length === 0 && this.mayGuess ? findLatestText(this.segments(), message) : undefined;
    return latest ? { ...known, blocks: [latest], foundBy: 'guess', mayHoldMore: true } : known;
  }
}
