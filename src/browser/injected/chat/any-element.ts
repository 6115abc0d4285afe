/** A selector may match an SVG or MathML element, which lacks `innerText` and `click`. These take any element. */

export const textOf = (element: Element): string =>
  element instanceof HTMLElement ? element.innerText : element.textContent;

export function click(element: Element | undefined): void {
  if (element instanceof HTMLElement) element.click();
  else element?.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true, composed: true }));
}
