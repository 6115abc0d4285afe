import { inherited, shown } from './dom.ts';
import { NOTHING, type AnswerLook, type Layout } from './types.ts';

const TAIL_CHARS = 200;

const follows = (node: Node, earlier: Node): boolean =>
  !!(earlier.compareDocumentPosition(node) & Node.DOCUMENT_POSITION_FOLLOWING);

/** Our message, and the stretch of the page from there to the user's next. Positions and counts are never trusted. */
export class Turn {
  private constructor(
    private readonly layout: Layout,
    readonly index: number,
    readonly message: HTMLElement,
    private readonly nextMessage: HTMLElement | undefined,
  ) {}

  /** The first with the nonce: a later message may quote it. */
  static find(layout: Layout, nonce: string): Turn | undefined {
    const messages = shown(layout.userText);
    const index = messages.findIndex(
      ({ textContent }) => textContent.includes(`:${nonce}>`) || textContent.includes(`:${nonce}\\>`),
    );
    // A virtual list drops the message above a long answer, and draws it again when that answer's start is in view.
    if (messages.length === 0) shown(layout.answer)[0]?.scrollIntoView({ block: 'start', behavior: 'instant' });
    return index < 0 ? undefined : new Turn(layout, index, messages[index]!, messages[index + 1]);
  }

  get isLast(): boolean {
    return !this.nextMessage;
  }

  get blocks(): HTMLElement[] {
    const { answer, joinsAnswer } = this.layout;
    const found = this.within(answer);
    return joinsAnswer ? found.filter((block) => !block.parentElement?.closest(answer)) : found.slice(-1);
  }

  get text(): string {
    return this.blocks.map(({ textContent }) => textContent).join('\n');
  }

  /** Where a site has no such sign, the sentinel and the end of all activity must do. */
  get looksFinished(): boolean {
    const { finished, answer } = this.layout;
    return finished === NOTHING ? this.blocks.length > 0 : this.within(finished).some((sign) => !sign.closest(answer));
  }

  get copyButton(): HTMLElement | undefined {
    return this.within(this.layout.copy).find((button) => !button.closest(this.layout.answer));
  }

  within(selector: string): HTMLElement[] {
    return shown(selector).filter(
      (element) => follows(element, this.message) && !(this.nextMessage && follows(element, this.nextMessage)),
    );
  }

  lookAtAnswer(): AnswerLook | null {
    const { blocks, text, layout } = this;
    const answer = blocks.at(-1);
    if (!answer) return null;
    let digest = 0;
    for (let index = 0; index < text.length; index++) digest = (Math.imul(digest, 31) + text.charCodeAt(index)) | 0;
    return {
      id: inherited(answer, layout.answerId),
      model: inherited(answer, layout.answerModel),
      chars: text.length,
      tail: text.trimEnd().slice(-TAIL_CHARS),
      digest,
    };
  }
}
