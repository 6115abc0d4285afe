import type { Layout } from '../types.ts';
import { normalizeLinks } from './citations.ts';
import { keepCollapsedCode, normalizeCodeBlocks } from './code-blocks.ts';
import { normalizeFormulas } from './formulas.ts';
import { normalizeCard, normalizeMedia, PLACEHOLDER, rescueButtonContent } from './placeholders.ts';
import { ICON, Replica, TEXT_BLOCK, unwrap } from './replica.ts';

const NEVER_TEXT = `${ICON}, button, [role="status"]`;
const BLOCK = `div, pre, ul, ol, table, ${TEXT_BLOCK}`;
const MEANINGFUL_ATTRIBUTE = /^(href|src|alt|title|start|align|colspan|rowspan|data-tex|data-soft)$/;

const textWithoutSpaces = (node: Node): string => (node.textContent ?? '').replaceAll(/\s/g, '');

/** Whether an `aria-hidden` element is only punctuation, or repeats a neighbour as a table's floating header does. */
function isDecoration(part: Element): boolean {
  const own = textWithoutSpaces(part);
  const row = [...part.parentElement!.childNodes].filter((node) => node === part || textWithoutSpaces(node));
  const others = [-1, 1].flatMap((step) => row[row.indexOf(part) + step] ?? []).map(textWithoutSpaces);
  if (others.length === 0 || part.matches(`img, :has(img, ${PLACEHOLDER})`)) return false;
  const isHeader = part.matches('table, thead, tr, :has(table)');
  return !/[\p{L}\p{N}\p{S}]/u.test(own) || others.some((other) => (isHeader ? other.startsWith(own) : other === own));
}

/** Replaces a `span` or custom element by a block, by spaced text or by plain text, as its computed style says. */
function normalizeBox(replica: Replica, box: Element): void {
  const { isInline = true, isItem = false } = replica.styleOf(box) ?? {};
  if (isInline) return unwrap(box);
  const standsAlone = !isItem && !box.parentElement!.closest(`a, ${TEXT_BLOCK}`);
  if (standsAlone) return box.replaceWith(replica.element('div', ...box.childNodes));
  box.replaceWith(' ', ...box.childNodes, box.nextSibling ? ' ' : '');
}

function softBreak(replica: Replica, breaks: string): HTMLElement {
  const made = replica.element('br');
  made.setAttribute('data-soft', breaks);
  return made;
}

/** Turns a text's line breaks into `br` elements if its style preserves them. */
function keepLineBreaks(replica: Replica, box: Element): void {
  if (!replica.styleOf(box)?.keepsLineBreaks || box.closest('pre, code') || box.querySelector(BLOCK)) return;
  for (const text of [...box.childNodes].filter((node) => node instanceof Text)) {
    // A Markdown renderer also writes a line break after each `br`.
    const parts = text.data.replace(text.previousSibling?.nodeName === 'BR' ? /^\n/ : /^/, '').split(/(\n\s*)/);
    text.replaceWith(...parts.map((part, index) => (index % 2 === 1 ? softBreak(replica, part) : part)));
  }
}

function normalizeStructure(replica: Replica): void {
  replica.each('*', (part) => keepLineBreaks(replica, part));
  replica.each(':not(math *)', (part) => /^(span|slot)$|-/.test(part.localName) && normalizeBox(replica, part));
  replica.each(':is(ul, ol) > div, li > div, :is(table, thead, tbody, tr) > div', (box) => {
    const isParagraph = box.matches('li > *') && !box.querySelector(BLOCK);
    if (isParagraph) box.replaceChildren(replica.element('p', ...box.childNodes));
    unwrap(box);
  });
  // A site may wrap every list item in a paragraph, which would make every list a loose list.
  replica.each('li > p:only-of-type:first-child', unwrap);
  replica.each('th, td', (cell) => cell.style?.textAlign && cell.setAttribute('align', cell.style.textAlign));
  replica.each(':not(math, math *, pre > code)', (part) => {
    for (const name of part.getAttributeNames()) if (!MEANINGFUL_ATTRIBUTE.test(name)) part.removeAttribute(name);
  });
}

/**
 * Converts an answer's blocks to plain HTML: code, formulas, citations and links in standard form, placeholders for
 * non-text content, and no controls. The elements in `omitted` are left out.
 */
export function plainHtml(blocks: Element[], layout: Layout, omitted: Element[]): string {
  const replica = new Replica(blocks, omitted);

  // These two steps read hidden elements, which are removed before the other steps.
  normalizeFormulas(replica);
  keepCollapsedCode(replica, layout);
  for (const part of replica.hidden) part.remove();

  replica.each('*', (part) => replica.styleOf(part)?.isIconFont && !part.firstElementChild && part.replaceChildren());
  replica.each(layout.card, (card) => normalizeCard(replica, card));
  normalizeMedia(replica);
  normalizeCodeBlocks(replica, layout);
  normalizeLinks(replica, layout.citation);
  // A `div` may be inline in a sentence, such as the wrapper of a tooltip's target.
  replica.each('div', (box) => {
    const flows = replica.styleOf(box)?.isInline && !box.querySelector(BLOCK) && box.parentElement!.closest(TEXT_BLOCK);
    if (flows && !box.matches(layout.furniture)) unwrap(box);
  });
  replica.each('button', (button) => rescueButtonContent(replica, button));
  replica.each(layout.furniture, (part) => part.remove());
  replica.each(NEVER_TEXT, (part) => part.remove());
  replica.each('[aria-hidden="true"]', (part) => isDecoration(part) && part.remove());

  const normalizeCode = (code: Element): void => code.replaceWith(replica.element('code', code.textContent));
  replica.each(layout.inlineCode, (code) => !code.querySelector('a') && normalizeCode(code));
  replica.each('span:not(a *, :has(a))', (part) => replica.styleOf(part)?.startsMonospace && normalizeCode(part));
  normalizeStructure(replica);
  return replica.root.innerHTML.replaceAll(/(?<=<\/a>\s*)\u200B/g, '');
}
