import { inherited, shown } from './dom.ts';
import type { AnswerLook, Layout } from './types.ts';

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
    return index < 0 ? undefined : new Turn(layout, index, messages[index]!, messages[index + 1]);
  }

  get isLast(): boolean {
    return !this.nextMessage;
  }

  get answer(): HTMLElement | undefined {
    return this.within(this.layout.answer).at(-1);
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
    const { answer, layout } = this;
    if (!answer) return null;
    const text = answer.textContent;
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
