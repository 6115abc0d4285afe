import { SENTINEL_REQUEST } from '../../../../machines/round/sentinel.ts';
import { isSecretField, REDACTED, redactEvidence } from '../../../base/secrets/redact.ts';
import { childNodes } from '../dom/flat-tree.ts';
import { innerTextOf } from '../dom/text.ts';
import { isControl, isHiddenOrClipped } from './fallback/heuristics.ts';

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; form-action 'none'";
const NEVER_KEPT = 'script, style, link, meta, base, template, noscript, object, embed, title, animate, set';
/** Attributes that run code, load a resource or hold a field's value; and SVG path data, which is only bulk. */
const DROPPED_ATTRIBUTE =
  /^(on.*|src|srcset|srcdoc|poster|background|data|ping|action|formaction|value|nonce|autofocus|d|points)$/i;
/** Attributes that identify a kind of element. Any other attribute may hold private text. */
const STRUCTURAL_ATTRIBUTE = /^(class|id|role|type|data-test-?id|aria-(hidden|expanded|haspopup|checked|busy))$/;
const IDENTIFYING = 'nav, [role="navigation"], a[href^="/"]';
const NOTICE = '[role="alert"], [role="dialog"]';
const SENTINEL_TEXT = new RegExp(`(${SENTINEL_REQUEST}|<<<[\\w:-]+>>>)`);
const WORD = /[\p{L}\p{N}]+/gu;
/** A name that a programmer wrote, such as `send-button` or `turn-3`. */
const CODE_NAME = /^[a-z]+(?:[A-Z][a-z]+|[_-][a-z]+){0,4}(?:[_-]\d{1,3})?$/;

const masked = (text: string): string => text.replaceAll(/[\p{L}\p{N}]/gu, 'x');

/** The computed styles that decide whether an element is visible and whether it is a block. */
function styleOf(element: Element): string {
  const { display, textOverflow, whiteSpace } = getComputedStyle(element);
  const isClipped = display !== 'none' && element.ariaHidden !== 'true' && isHiddenOrClipped(element);
  return [
    `display:${display}`,
    ...(isClipped ? ['position:absolute;width:1px;overflow:hidden'] : []),
    ...(textOverflow === 'ellipsis' ? ['text-overflow:ellipsis'] : []),
    ...(whiteSpace.startsWith('pre') ? [`white-space:${whiteSpace}`] : []),
  ].join(';');
}

/** A copy of the element as rendered, with its styles inlined and its open shadow roots flattened. */
function renderedCopy(original: Element, inert: Document): Element {
  const isDrawing = original.matches('svg');
  const copy = inert.importNode(original, isDrawing);
  if (isDrawing) for (const part of [copy, ...copy.querySelectorAll('[style]')]) part.removeAttribute('style');
  else copy.setAttribute('style', styleOf(original));
  for (const child of isDrawing ? [] : childNodes(original))
    copy.append(child instanceof Element ? renderedCopy(child, inert) : inert.importNode(child));
  return copy;
}

/** Removes everything that would run code or load a resource. */
function sanitize(root: Element): void {
  for (const part of root.querySelectorAll(NEVER_KEPT)) part.remove();
  for (const element of [root, ...root.querySelectorAll('*')])
    for (const { name, value } of Array.from(element.attributes))
      if (DROPPED_ATTRIBUTE.test(name) || (name.endsWith('href') && !/^(https?:|\/|#)/.test(value)))
        element.removeAttribute(name);
}

function maskText(text: Text, isPrivate: boolean, keepsWords: boolean): string {
  if (isPrivate) return masked(text.data);
  let control = text.parentElement;
  while (control && !isControl(control)) control = control.parentElement;
  const isKept = keepsWords || !!control || !!text.parentElement!.closest(NOTICE);
  const hide = isKept ? redactEvidence : masked;
  return text.data
    .split(SENTINEL_TEXT)
    .map((part, index) => (index % 2 === 1 ? part : hide(part)))
    .join('');
}

function maskAttributes(element: Element, isPrivate: boolean, keepsWords: boolean): void {
  const isLabelKept = element.matches('[contenteditable], textarea, input, svg, mat-icon') || isControl(element);
  for (const attribute of element.attributes) {
    const { name, value } = attribute;
    if (name === 'style' || name === 'class') continue;
    const isWords = /\s|\P{ASCII}/u.test(value) || /^(title|alt|aria-label|href)$/.test(name);
    const isHidden = !STRUCTURAL_ATTRIBUTE.test(name) && isWords && (isPrivate || !(keepsWords || isLabelKept));
    if (name === 'href' && !value.startsWith('#'))
      attribute.value = redactEvidence(value.replace(/[?#].*/s, '')).replace(isHidden ? /[^/]{9,}/g : /$^/g, masked);
    else if (isSecretField(name, value)) attribute.value = REDACTED;
    else attribute.value = isHidden ? masked(value) : redactEvidence(value);
  }
}

function maskedCopy(privateSelector: string, keepsWords: boolean): Element {
  // In a document with no window, a copied image loads nothing.
  const inert = document.implementation.createHTMLDocument();
  // A page that is still loading, or is not HTML, has no body.
  const body = (document.body as HTMLElement | null) ?? inert.body;
  const copy = renderedCopy(body, inert);
  sanitize(copy);
  copy.removeAttribute('style');
  for (const field of copy.querySelectorAll('textarea, iframe, [contenteditable]:not([contenteditable="false"])'))
    field.replaceChildren();
  for (const element of [copy, ...copy.querySelectorAll('*')]) {
    const isPrivate = !!element.closest(`${privateSelector}, ${IDENTIFYING}`);
    for (const node of Array.from(element.childNodes)) {
      if (node instanceof Text) node.data = maskText(node, isPrivate, keepsWords);
      else if (node instanceof Comment) node.remove();
    }
    maskAttributes(element, isPrivate, keepsWords);
  }
  return copy;
}

const asFile = (body: Element): string =>
  `<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${POLICY}">${body.outerHTML}\n`;

/**
 * The page as inert HTML. The account's private parts, field values, URLs and tokens are always masked. Unless
 * `keepsWords` is set, so is all text except control labels, notices and sentinels.
 */
export const savedPage = (privateSelector: string, keepsWords: boolean): string =>
  asFile(maskedCopy(privateSelector, keepsWords));

/** The saved page with every word masked that is not in `words`, in labels and notices too. Class names and roles stay. */
export function pageWithOnly(privateSelector: string, words: string): string {
  const kept = new Set(words.toLowerCase().match(WORD));
  const withOnlyKept = (text: string): string =>
    text.replaceAll(WORD, (word) => (kept.has(word.toLowerCase()) ? word : masked(word)));
  const copy = maskedCopy(privateSelector, true);
  for (const element of [copy, ...copy.querySelectorAll('*')]) {
    for (const node of childNodes(element)) if (node instanceof Text) node.data = withOnlyKept(node.data);
    for (const attribute of element.attributes) {
      const { name, value } = attribute;
      // An id or a test id may hold a conversation's id or title.
      if (/^(id|data-test-?id)$/.test(name)) attribute.value = CODE_NAME.test(value) ? value : withOnlyKept(value);
      else if (name !== 'style' && !STRUCTURAL_ATTRIBUTE.test(name)) attribute.value = withOnlyKept(value);
    }
  }
  return asFile(copy);
}

/** Shows a saved page in this blank document. The file may have been edited, so it is sanitised again. */
export function showSavedPage(html: string): void {
  const policy = Object.assign(document.createElement('meta'), {
    httpEquiv: 'Content-Security-Policy',
    content: POLICY,
  });
  document.head.append(policy);
  const { body } = new DOMParser().parseFromString(html, 'text/html');
  sanitize(body);
  document.body.replaceWith(body);
}

/** The page's text, without the account's private parts. It never includes the values of fields. */
export function pageText(privateSelector: string): string {
  const hidden = [...document.querySelectorAll<HTMLElement>(privateSelector)].map((part) => innerTextOf(part).trim());
  return hidden.filter(Boolean).reduce((text, part) => text.replace(part, '[hidden]'), document.body?.innerText ?? '');
}
