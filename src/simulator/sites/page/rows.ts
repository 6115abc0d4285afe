import { draw } from './draw.ts';

const OVERSCAN_PX = 200;

/** The rows of a conversation. It follows the answer down, until somebody scrolls up. */
export class Rows {
  private readonly rows: { slot: HTMLElement; html: string }[] = [];
  private readonly images = new Map<string, Promise<string>>();
  private followedTo = 0;

  constructor(
    private readonly root: HTMLElement,
    private readonly isVirtual: boolean,
  ) {
    root.addEventListener('scroll', () => this.mount());
  }

  show(markup: string[]): void {
    const { root, rows } = this;
    const follows = root.scrollTop >= Math.min(this.followedTo, root.scrollHeight - root.clientHeight) - 1;
    for (const { slot } of rows.splice(markup.length)) slot.remove();
    for (const [index, html] of markup.entries()) {
      const row = (rows[index] ??= { slot: root.appendChild(document.createElement('div')), html: '' });
      if (row.html !== html) this.fill(Object.assign(row, { html }));
    }
    if (follows) root.scrollTop = root.scrollHeight;
    if (follows) this.followedTo = root.scrollTop;
    this.mount();
  }

  private mount(): void {
    if (!this.isVirtual) return;
    const view = this.root.getBoundingClientRect();
    for (const row of this.rows) {
      const { top, bottom, height } = row.slot.getBoundingClientRect();
      if (bottom > view.top - OVERSCAN_PX && top < view.bottom + OVERSCAN_PX) this.fill(row);
      else {
        row.slot.style.height = `${height}px`;
        draw(row.slot, '');
      }
    }
  }

  private fill({ slot, html }: { slot: HTMLElement; html: string }): void {
    slot.style.cssText = 'display: flow-root';
    draw(slot, html);
    for (const image of slot.querySelectorAll<HTMLImageElement>('[data-sim^="image:"]:not([src])'))
      void this.addressOf(image.dataset.sim!.slice('image:'.length)).then((src) => (image.src = src));
  }

  /** An object URL for an image, which a real format gives by its address and the made-up one by its id. */
  private addressOf(id: string): Promise<string> {
    const load = async (): Promise<string> =>
      URL.createObjectURL(await (await fetch(id.includes('/') ? id : `/sim/image?id=${id}`)).blob());
    if (!this.images.has(id)) this.images.set(id, load());
    return this.images.get(id)!;
  }
}
