import { linesOf } from '../dom.ts';
import { EMPTY_LISTING } from '../types.ts';
import { ICON, PROSE, textsIn, type Replica } from './replica.ts';
import { trace, TRACE } from './placeholders.ts';

/** Selectors for a site's code blocks, and for their parts. */
export interface ListingHooks {
  codeBlock?: string;
  codeText?: string;
  codeHeader?: string;
}

const CONTROL = `button, ${ICON}`;
const LANGUAGE = /^[\w+#.-]{1,20}$/;
const FILE_NAME = /\w[./]\w/;

/** The pieces of text in `frame` that are neither the code nor a button's. */
const labelsIn = (frame: Element, source: Element): string[] =>
  frame === source ? [] : textsIn(frame, (part) => part === source || part.matches(CONTROL));

/** The widest box around a listing that adds only controls and one-word labels to it. */
function frameOf(pre: Element, source: Element, root: Element): Element {
  let frame = pre;
  for (let box = pre.parentElement!; box !== root && box.parentElement !== root; box = box.parentElement!) {
    const holdsMore = [...box.querySelectorAll(`${PROSE}, pre, img, ${TRACE}`)].some((part) => !pre.contains(part));
    if (holdsMore || box.matches(PROSE) || !labelsIn(box, source).every((label) => LANGUAGE.test(label))) break;
    if (!frame.querySelector(CONTROL) && box.querySelector(CONTROL)) frame = box;
  }
  return frame;
}

/** Text that lies in a `pre` itself is code too, whatever `code` elements stand in it. */
function sourceIn(block: Element, codeText: string): Element {
  const isAllCode =
    block.matches('pre') &&
    (block.querySelector(':scope > code ~ code') ||
      [...block.childNodes].some((node) => node instanceof Text && node.data.trim()));
  return (!isAllCode && block.querySelector(codeText)) || block;
}

/** The code in its standard form, with a file's name from above it and any sentence, such as its output, from beside it. */
function listing(replica: Replica, frame: Element, source: Element, header: Element | null): Element[] {
  const [label] = labelsIn(header ?? frame, source);
  const language = /language-(\S+)/.exec(source.className)?.[1];
  const isFileName = FILE_NAME.test(label ?? '');
  const named = language ?? (isFileName ? '' : label?.toLowerCase().replace(/^(copy|code)$/, '')) ?? '';
  // A highlighter that keeps the line breaks wraps each line as well.
  const text = linesOf(source, source.textContent.includes('\n') ? '.cm-line' : '.cm-line, .line, div:not(:has(div))');
  const code = replica.element('code', text);
  if (/^\S+$/.test(named)) code.className = `language-${named}`;
  const others = labelsIn(frame, source).filter((one) => one !== label && one.split(' ').length > 2);
  const isTitle = isFileName || (label?.split(' ').length ?? 0) > 2;
  return [
    ...(isTitle ? [replica.element('p', label!)] : []),
    text.trim() ? replica.element('pre', code) : replica.element('p', trace(replica, EMPTY_LISTING)),
    ...others.map((one) => replica.element('p', one)),
  ];
}

/** Where a block's header or preview shows and its code is folded away, the code is still the answer's. A block of which nothing but controls shows is left out. */
export function unfoldListings(replica: Replica, { codeBlock, codeText }: ListingHooks): void {
  const isUnseen = (part: Element): boolean => replica.unseen.has(part);
  replica.each(codeBlock, (block) => {
    const source = sourceIn(block, codeText ?? 'code');
    const shows = textsIn(block, (part) => isUnseen(part) || part.matches(CONTROL)).length > 0;
    const mayShowPicture = !!block.querySelector(':is(svg, img, canvas, iframe):not(button *)');
    if (!shows && !mayShowPicture && source.textContent.trim()) replica.unseen.add(block);
    if (!shows) return;
    for (let part = source; part !== block; part = part.parentElement!) replica.unseen.delete(part);
  });
}

export function standardListings(replica: Replica, hooks: ListingHooks): void {
  const done = new Set<Element>();
  const standard = (block: Element, { codeText = 'code', codeHeader }: ListingHooks): void => {
    if (done.has(block)) return;
    // A block may show what its code draws, in place of the code or beside it.
    const pictures = [...block.querySelectorAll(`${TRACE}, img`)].filter((part) => !part.closest(CONTROL));
    for (const picture of pictures) picture.remove();
    const source = sourceIn(block, codeText);
    const header = codeHeader ? block.querySelector(codeHeader) : null;
    const frame = header ? block : frameOf(block, source, replica.root);
    for (const control of source.querySelectorAll(CONTROL)) control.remove();
    const isOnlyPicture = pictures.length > 0 && !/\S\s+\S/.test(textsIn(source).join(' '));
    const parts = isOnlyPicture ? [] : listing(replica, frame, source, header);
    for (const part of parts) done.add(part);
    frame.replaceWith(...parts, ...pictures.map((picture) => replica.element('p', picture)));
  };
  replica.each(hooks.codeBlock, (block) => standard(block, hooks));
  replica.each('pre', (block) => standard(block, {}));
}
