/** The syntax highlighter, which a page may fetch only when it first has a code block. */
class Highlighter {
  isLoaded = true;
  private load: (() => void) | undefined;

  /** Makes the highlighter take `ms` to load, after which the page must be drawn again. */
  delay(ms: number, redraw: () => void): void {
    this.isLoaded = ms === 0;
    this.load = () =>
      setTimeout(() => {
        this.isLoaded = true;
        redraw();
      }, ms);
  }

  /** A code block's markup, or an empty box until the highlighter has loaded. */
  draw(listing: string): string {
    if (this.isLoaded) return listing;
    this.load?.();
    this.load = undefined;
    return '<pre style="min-height: 40px"></pre>';
  }
}

export const highlighter = new Highlighter();
