import { shown } from './dom.ts';
import type { CardsLook, FilesLook, FilesMap } from './types.ts';

const MAX_NOTICE_CHARS = 300;

/** Files on their way into the composer. The bytes come in pieces: a path would need the browser to be let at the disk. */
export class Files {
  private pieces: Blob[] = [];
  private hasAttached = false;

  constructor(private readonly map: () => FilesMap) {}

  /** A blob's bytes are the browser's, so the page holds one piece at a time. */
  addPiece(base64: string, isFirst: boolean): void {
    const text = atob(base64);
    const bytes = new Uint8Array(text.length);
    for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
    if (isFirst) this.pieces = [];
    this.pieces.push(new Blob([bytes]));
  }

  /** To the composer, unless `into` selects another input. */
  attach(name: string, type: string, bytes: number, into?: string): 'attached' | 'incomplete' | 'no_input' {
    const file = new File(this.pieces.splice(0), name, { type });
    const input = into
      ? [...document.querySelectorAll<HTMLInputElement>(into)].at(-1)
      : this.form?.querySelector<HTMLInputElement>(this.map().input);
    if (file.size !== bytes) return 'incomplete';
    if (!input) return 'no_input';
    const transfer = new DataTransfer();
    transfer.items.add(file);
    input.files = transfer.files;
    this.hasAttached ||= !into;
    for (const event of ['input', 'change']) input.dispatchEvent(new Event(event, { bubbles: true }));
    return 'attached';
  }

  look(): FilesLook {
    const { chip, busy, notice, noticeText } = this.map();
    const refusal = shown(notice).find(({ innerText }) => new RegExp(noticeText, 'i').test(innerText));
    return {
      chips: this.inForm(chip).length,
      isBusy: this.inForm(busy).length > 0,
      refusal: refusal?.innerText.replaceAll(/\s+/g, ' ').slice(0, MAX_NOTICE_CHARS) ?? null,
    };
  }

  /** We attach only to a composer that has no files, so whatever it has then is ours. */
  withdraw(): void {
    if (this.hasAttached) for (const button of this.inForm(this.map().remove)) button.click();
    this.hasAttached = false;
  }

  forget(): void {
    this.hasAttached = false;
  }

  /** What stands beside the text of a message. The text itself may well name the files. */
  cardsBeside(message: HTMLElement): CardsLook {
    const copy = message.closest(this.map().message)?.cloneNode(true) as HTMLElement | undefined;
    const labels = [...(copy?.querySelectorAll('[aria-label]') ?? [])].map(({ ariaLabel }) => ariaLabel);
    return {
      text: [copy?.textContent.replace(message.textContent, '\n'), ...labels].join('\n'),
      images: copy?.querySelectorAll('img').length ?? 0,
    };
  }

  private get form(): HTMLElement | undefined {
    return shown(this.map().form).at(-1);
  }

  private inForm(selector: string): HTMLElement[] {
    const { form } = this;
    return form ? shown(selector, form) : [];
  }
}
