import { textOf } from './any-element.ts';
import { linesOf } from './dom.ts';

/** Selectors for the parts of an answer that a site draws in a way of its own. Without one, standard HTML decides. */
export interface Markup {
  /** Parts of an answer's body that are not its text. */
  furniture: string;
  inlineCode: string;
  codeBlock: string;
  /** Within a code block. */
  codeText: string;
  codeHeader: string;
  /** A pill that names a source. It becomes a link or, if it holds no address, nothing. */
  citation: string;
}

const TEX = 'annotation[encoding="application/x-tex"]';
const FORMULA = '[data-math-source], [data-math], .katex-display, .katex, math';
const DISPLAYED = '.katex-display, .math-block, math[display="block"]';
const ICON = 'svg, mat-icon';
const PROSE = 'p, li, td, th, blockquote, h1, h2, h3, h4, h5, h6';
/** A button within a sentence may be words of that sentence. */
const NEVER_TEXT = `${ICON}, style, script, .sr-only, .cdk-visually-hidden, [role="status"], button:not(:is(${PROSE}) *)`;
const CONTROL = `button:is([aria-label], :has(${ICON}))`;
const LANGUAGE = /^[\w+#.-]{1,20}$/;
const MAX_PILL_CHARS = 60;

const element = (tag: string, textContent: string): HTMLElement =>
  Object.assign(document.createElement(tag), { textContent });

const unwrap = (wrapper: Element): void => wrapper.replaceWith(...wrapper.childNodes);

/** A site adds its own name to the links that it shows. */
function lastingAddress(href: string): string {
  const whole = /^\/(?!\/)/.test(href) ? location.origin + href : href;
  return whole.replace(/[?&]utm_source=([^&#]*)(?=#|$)/, (mark, source) => (source === location.hostname ? '' : mark));
}

/** The pieces of text in `frame` that are neither the code nor a button's. */
function labelsIn(frame: Element, source: Element): string[] {
  const labels: string[] = [];
  const walker = document.createTreeWalker(frame, NodeFilter.SHOW_ALL, (node) =>
    node === source || (node instanceof Element && node.matches(`button, ${ICON}`))
      ? NodeFilter.FILTER_REJECT
      : NodeFilter.FILTER_ACCEPT,
  );
  for (let node = walker.nextNode(); node; node = walker.nextNode())
    if (node instanceof Text && node.data.trim()) labels.push(node.data.trim());
  return labels;
}

/** The widest box around a listing that adds only controls and one-word labels to it. */
function frameOf(pre: HTMLElement, source: Element, root: HTMLElement): HTMLElement {
  let frame = pre;
  for (let box = pre.parentElement!; box !== root && box.parentElement !== root; box = box.parentElement!) {
    const holdsMore = [...box.querySelectorAll(`${PROSE}, pre, img`)].some((part) => !pre.contains(part));
    if (holdsMore || box.matches(PROSE) || !labelsIn(box, source).every((label) => LANGUAGE.test(label))) break;
    if (!frame.querySelector(`button, ${ICON}`) && box.querySelector(`button, ${ICON}`)) frame = box;
  }
  return frame;
}

function listing(frame: HTMLElement, source: Element, codeHeader: string | undefined): HTMLElement {
  const header = codeHeader ? frame.querySelector(codeHeader) : frame;
  const label = header && header !== source ? labelsIn(header, source)[0]?.toLowerCase() : undefined;
  const named = /language-(\S+)/.exec(source.className)?.[1] ?? label?.replace(/^(copy|code)$/, '') ?? '';
  // A highlighter that keeps the line breaks wraps each line as well.
  const code = element('code', linesOf(source, source.textContent.includes('\n') ? '.cm-line' : '.cm-line, .line'));
  if (/^\S+$/.test(named)) code.className = `language-${named}`;
  const pre = element('pre', '');
  pre.append(code);
  return pre;
}

function standardFormula(formula: HTMLElement): void {
  const source = formula.dataset.mathSource ?? formula.dataset.math ?? formula.querySelector(TEX)?.textContent;
  if (!source) return;
  const isBlock = formula.matches(`${DISPLAYED}, :has(${DISPLAYED})`);
  const standard = element(isBlock ? 'figure' : 'var', 'TeX');
  // Text would lose its line breaks.
  standard.dataset.tex = isBlock ? source.trim() : source.trim().replaceAll(/\s*\n\s*/g, ' ');
  // MathML is for screen readers, and its drawn twin follows it.
  const twin = formula.matches('math') ? formula.parentElement!.nextElementSibling : null;
  if (twin?.ariaHidden === 'true') twin.remove();
  formula.replaceWith(standard);
}

const addressHeldBy = (pill: HTMLElement): string | undefined =>
  Object.values(pill.dataset).find((value) => /^https?:\/\/\S+$/.test(value!));

function isPill(part: HTMLElement): boolean {
  if (part.matches('a')) return !part.textContent.trim() && !part.querySelector('img');
  return !!addressHeldBy(part) && !part.closest('a') && part.textContent.trim().length <= MAX_PILL_CHARS;
}

function standardCitation(pill: HTMLElement): void {
  const link = pill.matches('a[href]') ? pill : pill.querySelector('a[href]');
  const address = link?.getAttribute('href') ?? addressHeldBy(pill) ?? '';
  const host = /^https?:\/\/(?:www\.)?([^/?#]+)/.exec(address)?.[1];
  if (!host) return pill.remove();
  // "+2" counts sources that the pill does not hold.
  const label = pill.textContent.replaceAll('\u200B', '').replace(/\+\d+\s*$/, '');
  const standard = element('a', label.trim() || (pill.dataset.siteName ?? host));
  standard.setAttribute('href', address);
  pill.replaceWith(' ', standard);
}

/** What only the style sheet tells about the copies of `originals`, which are in the same order. */
function styledIn(originals: Element[], copies: Element[]): { unseen: Element[]; monospaced: Element[] } {
  const [unseen, monospaced]: [Element[], Element[]] = [[], []];
  const isMonospaced = (part: Element): boolean => getComputedStyle(part).fontFamily.includes('monospace');
  for (const [index, original] of originals.entries()) {
    if (original.closest('pre *, math, [aria-hidden="true"] *')) continue;
    const style = getComputedStyle(original);
    const isClipped = style.position === 'absolute' && style.width === '1px' && !original.querySelector('math');
    if (style.display === 'none' || isClipped) unseen.push(copies[index]!);
    else if (original.matches('span') && isMonospaced(original) && !isMonospaced(original.parentElement!))
      monospaced.push(copies[index]!);
  }
  return { unseen, monospaced };
}

/** An answer's blocks as plain HTML, with code, formulas, citations and links in their standard forms and no controls. */
export function plainHtml(
  answer: HTMLElement | HTMLElement[],
  hooks: Partial<Markup> = {},
  omitted: Element[] = [],
): string {
  const markup: Partial<Markup> = Object.fromEntries(Object.entries(hooks).filter(([, hook]) => hook !== ':not(*)'));
  const blocks = [answer].flat();
  const root = document.createElement('div');
  for (const block of blocks) root.appendChild(document.createElement('div')).append(block.cloneNode(true));
  const originals = blocks.flatMap((block) => [...block.querySelectorAll('*')]);
  const copies = [...root.querySelectorAll(':scope > div > * *')];
  const { unseen, monospaced } = styledIn(originals, copies);
  for (const part of omitted) copies[originals.indexOf(part)]?.remove();
  const each = (selector: string | undefined, change: (found: HTMLElement) => unknown): void => {
    for (const found of selector ? root.querySelectorAll<HTMLElement>(`:scope > div :is(${selector})`) : [])
      if (root.contains(found)) change(found);
  };

  const listings = new Set<Element>();
  const standardListing = (block: HTMLElement, isKnown: boolean): void => {
    if (listings.has(block)) return;
    const source = block.querySelector((isKnown && markup.codeText) || 'code') ?? block;
    const header =
      isKnown && markup.codeHeader && block.querySelector(markup.codeHeader) ? markup.codeHeader : undefined;
    const frame = header ? block : frameOf(block, source, root);
    const pre = listing(frame, source, header);
    listings.add(pre);
    frame.replaceWith(pre);
  };
  each(markup.codeBlock, (block) => standardListing(block, true));
  each('pre', (block) => standardListing(block, false));
  each(FORMULA, standardFormula);
  each('[role="checkbox"]', (box) => {
    const input = Object.assign(element('input', ''), { type: 'checkbox', defaultChecked: box.ariaChecked === 'true' });
    box.replaceWith(input);
  });
  each(markup.furniture ?? CONTROL, (part) => part.remove());
  each(NEVER_TEXT, (part) => part.remove());
  for (const part of unseen) part.remove();
  each(markup.citation, standardCitation);
  each('a[href^="http"], span', (part) => isPill(part) && standardCitation(part));
  // A formula without its source has nothing else to show.
  each('[aria-hidden="true"]', (part) => {
    if (part.parentElement!.textContent.trim() !== part.textContent.trim()) part.remove();
  });
  const standardCode = (code: Element): void => code.replaceWith(element('code', code.textContent));
  each(markup.inlineCode, standardCode);
  for (const part of monospaced) if (!part.closest('a') && !part.querySelector('a')) standardCode(part);
  each('a[href]', (link) => link.setAttribute('href', lastingAddress(link.getAttribute('href')!)));

  each('*', (part) => /^span$|-/.test(part.localName) && unwrap(part));
  each(':is(ul, ol) > div, li > div, :is(table, thead, tbody, tr) > div', (box) => {
    const isParagraph = box.matches('li > *') && !box.querySelector(`div, ${PROSE}, pre`);
    if (isParagraph) box.appendChild(element('p', '')).append(...[...box.childNodes].slice(0, -1));
    unwrap(box);
  });
  // A site may wrap every item in a paragraph, which would spread every list out.
  each('li > p:only-of-type:first-child', unwrap);
  return root.innerHTML.replaceAll(/(?<=<\/a>\s*)\u200B/g, '');
}

/** What the page says, without the parts that are the account's own. Fields' values are never part of it. */
export function pageText(privateSelector: string): string {
  const hidden = [...document.querySelectorAll<HTMLElement>(privateSelector)].map((part) => textOf(part).trim());
  return hidden.filter(Boolean).reduce((text, part) => text.replace(part, '[hidden]'), document.body?.innerText ?? '');
}
