import { marksOf } from './fallback/roles.ts';
import { all, textIn } from './tree.ts';

const BUSY = '[aria-busy="true"], [role="progressbar"]:not([aria-valuenow]), progress:indeterminate';
const PLACEHOLDER_MARK = /\b(skeleton|placeholder|spinner|loading|shimmer)\b/;

/** Whether a part of this answer has yet to be drawn, as a listing is while its highlighter loads. */
export function holdsPlaceholder(block: HTMLElement): boolean {
  const isEmpty = (part: HTMLElement): boolean =>
    !textIn(part).trim() && !part.querySelector('img, svg, canvas, iframe');
  const isPlaceholder = (part: HTMLElement): boolean =>
    part.matches(BUSY) ||
    (isEmpty(part) && (part.matches('pre') || marksOf(part).some((mark) => PLACEHOLDER_MARK.test(mark))));
  return all(`${BUSY}, pre, div, :empty:not(pre *, math *, svg *, img, .katex *)`, block).some(
    (part) => isPlaceholder(part) && part.checkVisibility({ opacityProperty: true, visibilityProperty: true }),
  );
}
