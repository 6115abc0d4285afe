import { blobFromBase64 } from '../dom/base64.ts';
import { sleep } from '../dom/sleep.ts';
import { innerTextOf, labelAttributes } from '../dom/text.ts';
import { paste } from './composer.ts';
import { filesWithoutCard, isNameless } from './file-cards.ts';
import { click, press } from './input.ts';
import { MAX_NOTICE_CHARS } from './notices.ts';
import { shown } from './query.ts';
import { NOTHING, type FileCard, type FilesMap, type FilesSnapshot, type NamedFile } from './types.ts';

/** A page may take seconds to become interactive, so opening its menu is retried. */
const MENU_RETRY = { attempts: 10, polls: 50, pollMs: 20 };

/** Icons, including icon fonts, whose text is the icon's name. */
const ICON_PART = 'svg, svg *, mat-icon, [class*="material-symbols"], [class*="material-icons"]';

const ownTexts = (part: Element): string[] =>
  part.matches(ICON_PART)
    ? []
    : [...part.childNodes].flatMap((node) => (node instanceof Text && node.data.trim()) || []);

function cardOf(box: Element): FileCard {
  const parts = [box, ...box.querySelectorAll('*')].filter((part) => !part.matches(ICON_PART));
  return { texts: parts.flatMap(ownTexts), labels: parts.flatMap(labelAttributes) };
}

/** Attaches files to the composer. The bytes arrive in chunks, since a path would need disk access for the browser. */
export class Attachments {
  private chunks: Blob[] = [];
  private hasAttached = false;

  constructor(
    private readonly map: () => FilesMap,
    private readonly composer: () => HTMLElement | undefined,
  ) {}

  /** Stores a chunk as a blob. The browser keeps a blob's bytes, so the page's heap holds one chunk at a time. */
  addChunk(base64: string, isFirst: boolean): void {
    if (isFirst) this.chunks = [];
    this.chunks.push(blobFromBase64(base64));
  }

  /** Attaches the stored chunks as one file: to the composer, or to the input that `into` selects. */
  async attach(
    name: string,
    type: string,
    bytes: number,
    into?: string,
  ): Promise<'attached' | 'incomplete' | 'no_input'> {
    const file = new File(this.chunks.splice(0), name, { type });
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

  snapshot(): FilesSnapshot {
    const { busy, notice, noticeText } = this.map();
    const refusal = shown(notice)
      .map(innerTextOf)
      .find((text) => new RegExp(noticeText, 'i').test(text));
    return {
      chips: this.chips,
      isBusy: this.inForm(busy).length > 0,
      refusal: refusal?.replaceAll(/\s+/g, ' ').slice(0, MAX_NOTICE_CHARS) ?? null,
    };
  }

  /** Whether the composer has these files, all of them ready, and no other. */
  holdsExactly(files: NamedFile[]): boolean {
    const { chips, isBusy } = this.snapshot();
    return !isBusy && chips.length === files.length && filesWithoutCard(files, chips).length === 0;
  }

  /** Removes our files. We attach only to a composer that has no files, so all of its files are ours. */
  withdraw(): void {
    if (this.hasAttached) for (const button of this.inForm(this.map().remove)) click(button);
    this.hasAttached = false;
  }

  forget(): void {
    this.hasAttached = false;
  }

  /** The file cards next to a message. The message's own text is excluded, since it may name the files. */
  cardsBeside(message: HTMLElement, answers: string): FileCard[] {
    const box = message.closest(this.map().message);
    const ours = new Range();
    if (box) ours.selectNodeContents(box);
    // The box may hold other turns as well.
    for (const answer of box?.querySelectorAll(answers) ?? []) {
      if (message.compareDocumentPosition(answer) & Node.DOCUMENT_POSITION_PRECEDING) ours.setStartAfter(answer);
      else if (ours.intersectsNode(answer)) ours.setEndBefore(answer);
    }
    const beside = [...(box?.querySelectorAll('*') ?? [])].filter(
      (part) =>
        ours.intersectsNode(part) && !part.contains(message) && !message.contains(part) && !part.closest(answers),
    );
    const known = beside.filter((part) => part.matches(this.map().card));
    if (known.length > 0) return known.map(cardOf);
    // With no card markup, each image may be a card, and so may each text or label that could be a file name.
    return beside.flatMap((part) => {
      if (part.matches('img')) return cardOf(part);
      const texts = ownTexts(part);
      const card = { texts, labels: labelAttributes(part) };
      // A label on a box repeats the text in it.
      return (texts.length > 0 || !part.textContent.trim()) && !isNameless(card) ? card : [];
    });
  }

  /** The composer's file chips. If the selector matches only a remove button, the name is in the box around it. */
  private get chips(): FileCard[] {
    const { chip, remove } = this.map();
    const found = this.inForm(chip);
    return found.map((one) => {
      let box = one;
      while (one.matches(remove) && (box === one || (cardOf(box).texts.length === 0 && !box.querySelector('img')))) {
        const wider = box.parentElement;
        const isOther = (other?: Element): boolean => !!other && other !== one && wider!.contains(other);
        if (!wider || wider === this.form || [this.composer(), ...found].some(isOther)) break;
        box = wider;
      }
      return cardOf(box);
    });
  }

  /** Finds the file input, opening its menu if necessary. The menu may be rendered anywhere in the page. */
  private async reachInput(): Promise<HTMLElement | undefined> {
    const { input, opener } = this.map();
    if (input === NOTHING) return this.composer();
    const find = (): HTMLInputElement | undefined =>
      (opener === NOTHING ? this.form : document)?.querySelector<HTMLInputElement>(input) ?? undefined;
    for (let attempt = 0; !find() && attempt < MENU_RETRY.attempts && press(shown(opener).at(-1)); attempt++)
      for (let poll = 0; !find() && poll < MENU_RETRY.polls; poll++) await sleep(MENU_RETRY.pollMs);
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
