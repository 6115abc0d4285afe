import { SENTINEL_REQUEST } from '../../../../machines/round/sentinel.ts';
import { isSecretField, REDACTED, redactEvidence } from '../../../base/secrets/redact.ts';
import { isControl, isUnseen } from './fallback/roles.ts';
import { childNodes } from './tree.ts';

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; form-action 'none'";
const NEVER_KEPT = 'script, style, link, meta, base, template, noscript, object, embed, title, animate, set';
/** What runs, loads or holds a field's value; and a drawing's outlines, which are only bulk. */
const DROPPED_ATTRIBUTE =
  /^(on.*|src|srcset|srcdoc|poster|background|data|ping|action|formaction|value|nonce|autofocus|d|points)$/i;
/** What tells one kind of element from another. Any other attribute may hold somebody's words. */
const STRUCTURAL_ATTRIBUTE = /^(class|id|role|type|data-test-?id|aria-(hidden|expanded|haspopup|checked|busy))$/;
const IDENTIFYING = 'nav, [role="navigation"], a[href^="/"]';
const NOTICE = '[role="alert"], [role="dialog"]';
const OUR_WORDS = new RegExp(`(${SENTINEL_REQUEST}|<<<[\\w:-]+>>>)`);

const blotted = (text: string): string => text.replaceAll(/[\p{L}\p{N}]/gu, 'x');

/** As much of the style sheets as decides what is seen, and what is a block. */
function styleOf(element: Element): string {
  const { display, textOverflow, whiteSpace } = getComputedStyle(element);
  const isClipped = display !== 'none' && element.ariaHidden !== 'true' && isUnseen(element);
  return [
    `display:${display}`,
    ...(isClipped ? ['position:absolute;width:1px;overflow:hidden'] : []),
    ...(textOverflow === 'ellipsis' ? ['text-overflow:ellipsis'] : []),
    ...(whiteSpace.startsWith('pre') ? [`white-space:${whiteSpace}`] : []),
  ].join(';');
}

/** A copy of the element as it is drawn, with its styles written in and its open shadow roots laid flat. */
function drawnCopy(original: Element, inert: Document): Element {
  const isDrawing = original.matches('svg');
  const copy = inert.importNode(original, isDrawing);
  if (isDrawing) for (const part of [copy, ...copy.querySelectorAll('[style]')]) part.removeAttribute('style');
  else copy.setAttribute('style', styleOf(original));
  for (const child of isDrawing ? [] : childNodes(original))
    copy.append(child instanceof Element ? drawnCopy(child, inert) : inert.importNode(child));
  return copy;
}

/** Takes out whatever would run or load. */
function disarm(root: Element): void {
  for (const part of root.querySelectorAll(NEVER_KEPT)) part.remove();
  for (const element of [root, ...root.querySelectorAll('*')])
    for (const { name, value } of Array.from(element.attributes))
      if (DROPPED_ATTRIBUTE.test(name) || (name.endsWith('href') && !/^(https?:|\/|#)/.test(value)))
        element.removeAttribute(name);
}

function hideText(text: Text, isPrivate: boolean, keepsWords: boolean): string {
  if (isPrivate) return blotted(text.data);
  let control = text.parentElement;
  while (control && !isControl(control)) control = control.parentElement;
  const isKept = keepsWords || !!control || !!text.parentElement!.closest(NOTICE);
  const hide = isKept ? redactEvidence : blotted;
  return text.data
    .split(OUR_WORDS)
    .map((part, index) => (index % 2 === 1 ? part : hide(part)))
    .join('');
}

function hideAttributes(element: Element, isPrivate: boolean, keepsWords: boolean): void {
  const isLabelKept = element.matches('[contenteditable], textarea, input, svg, mat-icon') || isControl(element);
  for (const attribute of element.attributes) {
    const { name, value } = attribute;
    if (name === 'style' || name === 'class') continue;
    const isWords = /\s|\P{ASCII}/u.test(value) || /^(title|alt|aria-label|href)$/.test(name);
    const isHidden = !STRUCTURAL_ATTRIBUTE.test(name) && isWords && (isPrivate || !(keepsWords || isLabelKept));
    if (name === 'href' && !value.startsWith('#'))
      attribute.value = redactEvidence(value.replace(/[?#].*/s, '')).replace(isHidden ? /[^/]{9,}/g : /$^/g, blotted);
    else if (isSecretField(name, value)) attribute.value = REDACTED;
    else attribute.value = isHidden ? blotted(value) : redactEvidence(value);
  }
}

/**
 * The page as a file that runs nothing and loads nothing. The account's own parts, fields' values, addresses and tokens
 * are always left out; unless `keepsWords`, so is all text but controls' labels, notices and sentinels.
 */
export function savedPage(privateSelector: string, keepsWords: boolean): string {
  // In a document with no window, a copied image loads nothing.
  const inert = document.implementation.createHTMLDocument();
  // A page that is still loading, or is not HTML, has no body.
  const body = (document.body as HTMLElement | null) ?? inert.body;
  const copy = drawnCopy(body, inert);
  disarm(copy);
  copy.removeAttribute('style');
  for (const field of copy.querySelectorAll('textarea, iframe, [contenteditable]:not([contenteditable="false"])'))
    field.replaceChildren();
  for (const element of [copy, ...copy.querySelectorAll('*')]) {
    const isPrivate = !!element.closest(`${privateSelector}, ${IDENTIFYING}`);
    for (const node of Array.from(element.childNodes)) {
      if (node instanceof Text) node.data = hideText(node, isPrivate, keepsWords);
      else if (node instanceof Comment) node.remove();
    }
    hideAttributes(element, isPrivate, keepsWords);
  }
  return `<!doctype html><meta charset="utf-8"><meta http-equiv="Content-Security-Policy" content="${POLICY}">${copy.outerHTML}\n`;
}

/** Puts a saved page into this blank document. The file may have been edited, so it is not trusted to be harmless. */
export function showSavedPage(html: string): void {
  const policy = Object.assign(document.createElement('meta'), {
    httpEquiv: 'Content-Security-Policy',
    content: POLICY,
  });
  document.head.append(policy);
  const { body } = new DOMParser().parseFromString(html, 'text/html');
  disarm(body);
  document.body.replaceWith(body);
}
