import { renderToString } from 'katex';
import 'katex/dist/katex.css';

/** The largest size of a rule or a space, in ems. */
const MAX_SIZE = 20;
const MAX_TEX_CHARS = 5000;
/** TeX that can make KaTeX work without end: macros, and an alignment of countless columns. */
const UNBOUNDED =
  /\\([egx]?def|(future)?let|(new|renew|provide)command)(?![a-z])|\\begin(?!\s*\{[a-z*]+\})|align(ed)?at\*?\}(?<!\\end\s*\{[a-z*]+\})(?!\{\d\d?\})/i;

function refuse(): never {
  throw new Error('The formula is not drawn.');
}

/** Draws TeX into the element, or throws. KaTeX escapes the text in its markup. */
export function draw(tex: string, into: HTMLElement, displayMode: boolean): void {
  if (tex.length > MAX_TEX_CHARS || UNBOUNDED.test(tex)) refuse();
  const markup = renderToString(tex, {
    displayMode,
    maxSize: MAX_SIZE,
    // KaTeX calls this for each link and image.
    trust: refuse,
    // In "50% of x", a comment would swallow the rest.
    strict: (fault) => (fault === 'commentAtEnd' ? 'error' : 'ignore'),
  });
  // The content policy forbids style attributes, which KaTeX's own `render` also sets, but allows styles set by a script.
  into.innerHTML = markup.replaceAll(/ style ?="/g, ' data-style="');
  for (const part of into.querySelectorAll<HTMLElement>('[data-style]')) part.style.cssText = part.dataset.style!;
}
