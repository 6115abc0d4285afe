import { click, textOf } from './any-element.ts';
import { paste } from './composer.ts';
import { press, shown } from './dom.ts';
import { NOTHING, type CardsLook, type FilesLook, type FilesMap } from './types.ts';

const MAX_NOTICE_CHARS = 300;
/** A page may be seconds in coming alive, so its menu is asked more than once. */
const OPENING = { attempts: 10, polls: 50, pollMs: 20 };

/** Files on their way into the composer. The bytes come in pieces: a path would need the browser to be let at the disk. */
export class Files {
  private pieces: Blob[] = [];
  private hasAttached = false;

  constructor(
    private readonly map: () => FilesMap,
    private readonly composer: () => HTMLElement | undefined,
  ) {}

  /** A blob's bytes are the browser's, so the page holds one piece at a time. */
  addPiece(base64: string, isFirst: boolean): void {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
    if (isFirst) this.pieces = [];
    this.pieces.push(new Blob([bytes]));
  }

  /** To the composer, unless `into` selects another input. */
  async attach(
    name: string,
    type: string,
    bytes: number,
    into?: string,
  ): Promise<'attached' | 'incomplete' | 'no_input'> {
    const file = new File(this.pieces.splice(0), name, { type });
    if (file.size !== bytes) return 'incomplete';
    const transfer = new DataTransfer();
    transfer.items.add(file);
    const target = into ? [...document.querySelectorAll<HTMLElement>(into)].at(-1) : await this.reachInput();
    if (!target) return 'no_input';
    this.hasAttached ||= !into;
    if (target instanceof HTMLInputElement) {
      target.files = transfer.files;
      for (const event of ['input', 'change']) target.dispatchEvent(new Event(event, { bubbles: true }));
    } else paste(target, transfer);
    return 'attached';
  }

  look(): FilesLook {
    const { chip, busy, notice, noticeText } = this.map();
    const refusal = shown(notice)
      .map(textOf)
      .find((text) => new RegExp(noticeText, 'i').test(text));
    return {
      chips: this.inForm(chip).length,
      isBusy: this.inForm(busy).length > 0,
      refusal: refusal?.replaceAll(/\s+/g, ' ').slice(0, MAX_NOTICE_CHARS) ?? null,
    };
  }

  /** We attach only to a composer that has no files, so whatever it has then is ours. */
  withdraw(): void {
    if (this.hasAttached) for (const button of this.inForm(this.map().remove)) click(button);
    this.hasAttached = false;
  }

  forget(): void {
    this.hasAttached = false;
  }

  /** What stands beside the text of a message. The text itself may well name the files. */
  cardsBeside(message: HTMLElement, answers: string): CardsLook {
    const box = message.closest(this.map().message);
    const ours = new Range();
    if (box) ours.selectNodeContents(box);
    // The box may hold other turns as well.
    for (const answer of box?.querySelectorAll(answers) ?? []) {
      if (message.compareDocumentPosition(answer) & Node.DOCUMENT_POSITION_PRECEDING) ours.setStartAfter(answer);
      else if (ours.intersectsNode(answer)) ours.setEndBefore(answer);
    }
    const copy = ours.cloneContents();
    const labels = [...copy.querySelectorAll('[aria-label]')].map(({ ariaLabel }) => ariaLabel);
    return {
      text: [copy.textContent.replace(message.textContent, '\n'), ...labels].join('\n'),
      images: copy.querySelectorAll('img').length,
      cards: copy.querySelectorAll(this.map().card).length,
    };
  }

  /** A menu may be drawn anywhere in the page. */
  private async reachInput(): Promise<HTMLElement | undefined> {
    const { input, opener } = this.map();
    if (input === NOTHING) return this.composer();
    const find = (): HTMLInputElement | undefined =>
      (opener === NOTHING ? this.form : document)?.querySelector<HTMLInputElement>(input) ?? undefined;
    for (let attempt = 0; !find() && attempt < OPENING.attempts && press(shown(opener).at(-1)); attempt++)
      for (let poll = 0; !find() && poll < OPENING.polls; poll++)
        await new Promise((resolve) => setTimeout(resolve, OPENING.pollMs));
    return find();
  }

  private get form(): HTMLElement | undefined {
    return shown(this.map().form).at(-1);
  }

  private inForm(selector: string): HTMLElement[] {
    const { form } = this;
    return form ? shown(selector, form) : [];
  }
}
