import { markupWords } from './fallback/heuristics.ts';
import { all, textIn } from './query.ts';

const BUSY = '[aria-busy="true"], [role="progressbar"]:not([aria-valuenow]), progress:indeterminate';
const LOADING_MARKUP = /\b(skeleton|placeholder|spinner|loading|shimmer)\b/;

/** Whether a part of this answer is still loading, as a code block is while its highlighter loads. */
export function holdsLoadingIndicator(block: HTMLElement): boolean {
  const isEmpty = (part: HTMLElement): boolean =>
    !textIn(part).trim() && !part.querySelector('img, svg, canvas, iframe');
  const isIndicator = (part: HTMLElement): boolean =>
    part.matches(BUSY) ||
    (isEmpty(part) && (part.matches('pre') || markupWords(part).some((mark) => LOADING_MARKUP.test(mark))));
  return all(`${BUSY}, pre, div, :empty:not(pre *, math *, svg *, img, .katex *)`, block).some(
    (part) => isIndicator(part) && part.checkVisibility({ opacityProperty: true, visibilityProperty: true }),
  );
}
