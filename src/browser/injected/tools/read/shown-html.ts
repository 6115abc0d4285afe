import { childNodes, isElement, isText } from '../../dom/flat-tree.ts';
import { NEVER_RENDERED, OPAQUE } from '../../dom/visibility.ts';
import { findAll, findOne, type Query } from '../find.ts';
import { redactor } from '../secrets.ts';
import { escapeText, openingTag, VOID } from './html.ts';

/** Elements that are never shown, but say what the page is. A script's address can name a bot check. */
const METADATA = 'head, title, meta, link:not([rel~=stylesheet]), base, script[src]';
const DATA_SCRIPT = 'script[type="application/ld+json"], script[type^="math/"]';

/**
 * The page as it is drawn, as plain HTML for an extractor: open shadow roots and slots are flattened, and what is hidden
 * is left out. With a query, the body holds only that element. The matches of `marked` get the attribute `data-selected-by-surf`.
 */
export function readShownHtml(
  query: Query | null,
  reveal: boolean,
  marked: Query | null = null,
): { url: string; html: string } {
  const redact = redactor(reveal);
  const selected = new Set(marked && findAll(marked));

  function write(element: Element, inFormula = false): string {
    const tag = element.localName;
    const opening = (): string =>
      `${openingTag(element, redact, true).slice(0, -1)}${selected.has(element) ? ' data-selected-by-surf' : ''}>`;
    if (element.matches(DATA_SCRIPT))
      return `${opening()}${redact(element.textContent).replaceAll('</', '<\\/')}</script>`;
    const { display, visibility } = getComputedStyle(element);
    // A formula keeps its source in an annotation, which is hidden.
    const isFormula = inFormula || tag === 'math';
    const isHidden = !isFormula && (display === 'none' || NEVER_RENDERED.has(tag));
    if (isHidden && !element.matches(METADATA)) return '';
    const isVisible = isFormula || visibility === 'visible' || tag === 'title';
    if (VOID.has(tag)) return isVisible || isHidden ? opening() : '';
    const children = OPAQUE.has(tag) && tag !== 'head' ? [] : childNodes(element);
    const parts = children.map((child) => {
      if (isElement(child)) return write(child, isFormula);
      return isText(child) && isVisible ? escapeText(redact(child.data)) : '';
    });
    return tag === 'slot' ? parts.join('') : `${opening()}${parts.join('')}</${tag}>`;
  }

  const html = query
    ? `<html>${document.head ? write(document.head) : ''}<body>${write(findOne(query))}</body></html>`
    : write(document.documentElement);
  return { url: redact.url(location.href), html: `<!doctype html>${html}` };
}
