import { OTHER_FILE, type Conditions } from '../../conditions.ts';
import type { FileCard } from '../../conversation.ts';
import { escape } from '../../page/html.ts';
import { post } from './network.ts';

const SHOWN_CHARS = 24;

/** A file on a message that has been sent. An image shows no name. */
export const fileCard = ({ name, type }: FileCard): string =>
  type.startsWith('image/')
    ? '<img alt="Uploaded image" width="40" height="40">'
    : `<div class="file-card"><div>${escape(name)}</div><div>Document</div></div>`;

/** The files in the composer. The send button takes no notice of them: one that is not ready is left behind. */
export class Attachments {
  private readonly area: Element;
  private readonly chips = new Map<HTMLElement, FileCard | null>();

  constructor(
    form: HTMLElement,
    private readonly conditions: Conditions,
  ) {
    const photos = '<input class="hidden" aria-label="Attach photos" accept="image/*" multiple type="file">';
    form.insertAdjacentHTML('afterbegin', photos);
    form.insertAdjacentHTML(
      'afterbegin',
      `<div ${conditions.skin === 'shell' ? 'data-composer-attachments' : ''}></div>`,
    );
    this.area = form.firstElementChild!;
    form.addEventListener('change', ({ target }) => {
      if (!(target instanceof HTMLInputElement)) return;
      for (const file of target.files ?? []) if (!target.accept || file.type.startsWith('image/')) void this.add(file);
      target.value = '';
    });
  }

  /** Empties the composer, and returns what goes with the message. */
  take(): FileCard[] {
    const ready = [...this.chips.values()].filter((card) => card !== null);
    for (const chip of this.chips.keys()) this.remove(chip);
    return this.conditions.dropsFile ? ready.slice(0, -1) : ready;
  }

  /** Swaps the files for another's card, if the `swapsFile` condition names this moment. */
  swapAt(moment: Conditions['swapsFile']): void {
    for (const chip of moment === this.conditions.swapsFile ? this.chips.keys() : []) {
      chip.innerHTML = this.markup(OTHER_FILE);
      this.chips.set(chip, null);
    }
  }

  private remove(chip: HTMLElement): void {
    chip.remove();
    this.chips.delete(chip);
  }

  private markup(name: string): string {
    const label = escape(name);
    const shown = escape(name.length > SHOWN_CHARS ? `${name.slice(0, SHOWN_CHARS)}…` : name);
    return this.conditions.skin === 'shell'
      ? `<button type="button" class="composer-attachment-surface" aria-label="${label}">${shown}</button><button type="button" aria-label="Remove ${label}"></button>`
      : `<div role="group" aria-label="${shown}">${shown}<button type="button" aria-label="Remove file 1: ${shown}"></button></div>`;
  }

  private async add(file: File): Promise<void> {
    const chip = this.area.appendChild(document.createElement('div'));
    chip.innerHTML = this.markup(file.name);
    chip.addEventListener(
      'click',
      ({ target }) => (target as Element).closest('[aria-label^="Remove"]') && this.remove(chip),
    );
    this.chips.set(chip, null);
    const busy = setTimeout(() => chip.setAttribute('aria-busy', 'true'), this.conditions.uploadBusyMs);
    const card = await this.upload(file);
    clearTimeout(busy);
    chip.removeAttribute('aria-busy');
    if (!this.chips.has(chip)) return;
    this.chips.set(chip, card);
    if (card) return this.swapAt('uploaded');
    this.remove(chip);
    document.body.insertAdjacentHTML('beforeend', `<div role="alert">Unable to upload ${escape(file.name)}</div>`);
  }

  private async upload(file: File): Promise<FileCard | null> {
    const [files, processing] =
      this.conditions.wire === 'novel' ? ['v9/things', 'digest'] : ['files', 'process_upload_stream'];
    const begun = await post(files, { file_name: file.name, file_size: file.size, mime_type: file.type });
    const { file_id, file_name, upload_url } = (await begun.json()) as Record<string, string>;
    await fetch(upload_url!, { method: 'PUT', body: file });
    const { isReady } = (await (await post(`${files}/${processing}`, { file_id })).json()) as { isReady: boolean };
    return isReady ? { id: file_id!, name: file_name!, type: file.type, size: file.size } : null;
  }
}
