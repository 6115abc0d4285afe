/** The code that draws listings, which a page may fetch only when it first needs it. */
class Highlighter {
  isLoaded = true;
  private load: (() => void) | undefined;

  /** From now on it takes `ms` to load, after which the page must be drawn again. */
  delay(ms: number, redraw: () => void): void {
    this.isLoaded = ms === 0;
    this.load = () =>
      setTimeout(() => {
        this.isLoaded = true;
        redraw();
      }, ms);
  }

  /** The listing or, until it can be drawn, an empty box. */
  draw(listing: string): string {
    if (this.isLoaded) return listing;
    this.load?.();
    this.load = undefined;
    return '<pre style="min-height: 40px"></pre>';
  }
}

export const highlighter = new Highlighter();
