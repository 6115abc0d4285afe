import { textOf } from './any-element.ts';
import { standardLinks } from './rebuild/citations.ts';
import { Replica, ICON, PROSE, unwrap } from './rebuild/replica.ts';
import { standardFormulas } from './rebuild/formulas.ts';
import { standardListings, unfoldListings } from './rebuild/code-blocks.ts';
import { freeButton, standardCard, standardMedia, TRACE } from './rebuild/placeholders.ts';
import { NOTHING, type Layout } from './types.ts';

/** Selectors for the parts of an answer that a site draws in a way of its own. Without one, standard HTML decides. */
type Markup = Partial<
  Pick<Layout, 'furniture' | 'card' | 'citation' | 'inlineCode' | 'codeBlock' | 'codeText' | 'codeHeader'>
>;

const NEVER_TEXT = `${ICON}, button, [role="status"]`;
const BLOCK = `div, pre, ul, ol, table, ${PROSE}`;
const MEANINGFUL_ATTRIBUTE = /^(href|src|alt|title|start|align|colspan|rowspan|data-tex|data-soft)$/;

const lettersOf = (node: Node): string => (node.textContent ?? '').replaceAll(/\s/g, '');

/**
 * What is hidden only from screen readers still shows. It is left out if it is punctuation, or the twin of a neighbour,
 * as a table's floating header is.
 */
function isOrnament(part: Element): boolean {
  const own = lettersOf(part);
  const row = [...part.parentElement!.childNodes].filter((node) => node === part || lettersOf(node));
  const others = [-1, 1].flatMap((step) => row[row.indexOf(part) + step] ?? []).map(lettersOf);
  if (others.length === 0 || part.matches(`img, :has(img, ${TRACE})`)) return false;
  const isHeader = part.matches('table, thead, tr, :has(table)');
  return !/[\p{L}\p{N}\p{S}]/u.test(own) || others.some((other) => (isHeader ? other.startsWith(own) : other === own));
}

/** A `span` or a custom element is a block, or is set apart from its neighbours, only if the style sheet says so. */
function standardBox(replica: Replica, box: Element): void {
  const { isInline = true, isItem = false } = replica.drawnAs(box) ?? {};
  if (isInline) return unwrap(box);
  const standsAlone = !isItem && !box.parentElement!.closest(`a, ${PROSE}`);
  if (standsAlone) return box.replaceWith(replica.element('div', ...box.childNodes));
  box.replaceWith(' ', ...box.childNodes, box.nextSibling ? ' ' : '');
}

function softBreak(replica: Replica, breaks: string): HTMLElement {
  const made = replica.element('br');
  made.setAttribute('data-soft', breaks);
  return made;
}

/** Where the style sheet keeps a text's line breaks, they show. */
function keepLineBreaks(replica: Replica, box: Element): void {
  if (!replica.drawnAs(box)?.keepsLineBreaks || box.closest('pre, code') || box.querySelector(BLOCK)) return;
  for (const text of [...box.childNodes].filter((node) => node instanceof Text)) {
    // A renderer writes a line break after each `br` as well.
    const parts = text.data.replace(text.previousSibling?.nodeName === 'BR' ? /^\n/ : /^/, '').split(/(\n\s*)/);
    text.replaceWith(...parts.map((part, index) => (index % 2 === 1 ? softBreak(replica, part) : part)));
  }
}

function standardStructure(replica: Replica): void {
  replica.each('*', (part) => keepLineBreaks(replica, part));
  replica.each(':not(math *)', (part) => /^(span|slot)$|-/.test(part.localName) && standardBox(replica, part));
  replica.each(':is(ul, ol) > div, li > div, :is(table, thead, tbody, tr) > div', (box) => {
    const isParagraph = box.matches('li > *') && !box.querySelector(BLOCK);
    if (isParagraph) box.replaceChildren(replica.element('p', ...box.childNodes));
    unwrap(box);
  });
  // A site may wrap every item in a paragraph, which would spread every list out.
  replica.each('li > p:only-of-type:first-child', unwrap);
  replica.each('th, td', (cell) => cell.style?.textAlign && cell.setAttribute('align', cell.style.textAlign));
  replica.each(':not(math, math *, pre > code)', (part) => {
    for (const name of part.getAttributeNames()) if (!MEANINGFUL_ATTRIBUTE.test(name)) part.removeAttribute(name);
  });
}

/**
 * What an answer's blocks show, as plain HTML: code, formulas, citations and links in their standard forms, a trace for
 * whatever is no text, and no controls. Nothing of `omitted` is in it.
 */
export function plainHtml(answer: Element | Element[], hooks: Markup = {}, omitted: Element[] = []): string {
  const markup: Markup = Object.fromEntries(Object.entries(hooks).filter(([, hook]) => hook !== NOTHING));
  const replica = new Replica([answer].flat(), omitted);

  // These two take from what is hidden. Nothing after them sees it.
  standardFormulas(replica);
  unfoldListings(replica, markup);
  for (const part of replica.unseen) part.remove();

  replica.each('*', (part) => replica.drawnAs(part)?.isIconFont && !part.firstElementChild && part.replaceChildren());
  replica.each(markup.card, (card) => standardCard(replica, card));
  standardMedia(replica);
  standardListings(replica, markup);
  standardLinks(replica, markup.citation);
  // A `div` may flow in a sentence, as the wrapper of a tooltip's target does.
  replica.each('div', (box) => {
    const flows = replica.drawnAs(box)?.isInline && !box.querySelector(BLOCK) && box.parentElement!.closest(PROSE);
    if (flows && !(markup.furniture && box.matches(markup.furniture))) unwrap(box);
  });
  replica.each('button', (button) => freeButton(replica, button));
  replica.each(markup.furniture, (part) => part.remove());
  replica.each(NEVER_TEXT, (part) => part.remove());
  replica.each('[aria-hidden="true"]', (part) => isOrnament(part) && part.remove());

  const standardCode = (code: Element): void => code.replaceWith(replica.element('code', code.textContent));
  replica.each(markup.inlineCode, (code) => !code.querySelector('a') && standardCode(code));
  replica.each('span:not(a *, :has(a))', (part) => replica.drawnAs(part)?.startsMonospace && standardCode(part));
  standardStructure(replica);
  return replica.root.innerHTML.replaceAll(/(?<=<\/a>\s*)\u200B/g, '');
}

/** What the page says, without the parts that are the account's own. Fields' values are never part of it. */
export function pageText(privateSelector: string): string {
  const hidden = [...document.querySelectorAll<HTMLElement>(privateSelector)].map((part) => textOf(part).trim());
  return hidden.filter(Boolean).reduce((text, part) => text.replace(part, '[hidden]'), document.body?.innerText ?? '');
}
