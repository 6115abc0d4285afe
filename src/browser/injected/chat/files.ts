import { click, textOf } from './any-element.ts';
import { paste } from './composer.ts';
import { press, shown } from './dom.ts';
import { filesWithoutCard, isNameless } from './file-cards.ts';
import { NOTHING, type FileCard, type FilesLook, type FilesMap, type NamedFile } from './types.ts';

const MAX_NOTICE_CHARS = 300;
/** A page may be seconds in coming alive, so its menu is asked more than once. */
const OPENING = { attempts: 10, polls: 50, pollMs: 20 };

/** An icon may be written as its name. */
const ICON = 'svg, svg *, mat-icon, [class*="material-symbols"], [class*="material-icons"]';

const ownTexts = (part: Element): string[] =>
  part.matches(ICON) ? [] : [...part.childNodes].flatMap((node) => (node instanceof Text && node.data.trim()) || []);

const labelsOf = (part: Element): string[] =>
  ['aria-label', 'title', 'alt'].flatMap((name) => part.getAttribute(name) ?? []);

function cardOf(box: Element): FileCard {
  const parts = [box, ...box.querySelectorAll('*')].filter((part) => !part.matches(ICON));
  return {
    texts: parts.flatMap(ownTexts),
    labels: parts.flatMap(labelsOf),
  };
}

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
    const { busy, notice, noticeText } = this.map();
    const refusal = shown(notice)
      .map(textOf)
      .find((text) => new RegExp(noticeText, 'i').test(text));
    return {
      chips: this.chips,
      isBusy: this.inForm(busy).length > 0,
      refusal: refusal?.replaceAll(/\s+/g, ' ').slice(0, MAX_NOTICE_CHARS) ?? null,
    };
  }

  /** Whether the composer has these files, all of them ready, and no other. */
  holdsExactly(files: NamedFile[]): boolean {
    const { chips, isBusy } = this.look();
    return !isBusy && chips.length === files.length && filesWithoutCard(files, chips).length === 0;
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
    // Where nothing marks a card, each image may be one, and so may each piece of text or label that could be a name.
    return beside.flatMap((part) => {
      if (part.matches('img')) return cardOf(part);
      const texts = ownTexts(part);
      const card = { texts, labels: labelsOf(part) };
      // A label on a box repeats the text in it.
      return (texts.length > 0 || !part.textContent.trim()) && !isNameless(card) ? card : [];
    });
  }

  /** A site's chip may be known only by its remove button. Its name then lies in the box around that. */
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
