export const collapseSpaces = (text: string | null): string => (text ?? '').replaceAll(/\s+/g, ' ').trim();

/** Whether `text` contains `words`, ignoring case and the amount of white space. */
export const includesWords = (text: string | null, words: string): boolean =>
  collapseSpaces(text).toLowerCase().includes(collapseSpaces(words).toLowerCase());

export const truncate = (text: string, maxChars = 60): string =>
  text.length > maxChars ? `${text.slice(0, maxChars - 1).toWellFormed()}…` : text;

/** `innerText` for any element. A selector may match an SVG or MathML element, which lacks that property. */
export const innerTextOf = (element: Element): string =>
  element instanceof HTMLElement ? element.innerText : element.textContent;

/** The values of the attributes that can name an element, in order of preference. */
export const labelAttributes = (element: Element): string[] =>
  ['aria-label', 'title', 'alt'].flatMap((name) => element.getAttribute(name) ?? []);

/** Text with its line breaks, which `textContent` drops and `innerText` miscounts. */
export function textWithBreaks(root: Node, block: string, skipped?: string): string {
  let text = '';
  let blocks = 0;
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT | NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (!(node instanceof Element)) text += skipped && node.parentElement?.closest(skipped) ? '' : node.nodeValue;
    else if (node.matches(block)) text += blocks++ > 0 || text ? '\n' : '';
    else if (node.matches('br') && node.nextSibling) text += '\n';
  }
  return text;
}
