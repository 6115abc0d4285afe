import { textWithBreaks } from '../../dom/text.ts';
import { EMPTY_CODE_BLOCK, NOTHING, type Layout } from '../types.ts';
import { placeholder, PLACEHOLDER } from './placeholders.ts';
import { ICON, TEXT_BLOCK, textsIn, type Replica } from './replica.ts';

const CONTROL = `button, ${ICON}`;
/** In a code block's header, a control may also be a plain box with a button's role. */
const HEADER_CONTROL = `${CONTROL}, [role="button"]:not(:has(pre))`;
const LANGUAGE = /^[\w+#.-]{1,20}$/;
const FILE_NAME = /\w[./]\w/;

/** The texts in `frame` that belong neither to the code nor to a button. */
const labelsIn = (frame: Element, source: Element): string[] =>
  frame === source ? [] : textsIn(frame, (part) => part === source || part.matches(HEADER_CONTROL));

/** The widest box around a code block that adds only controls and one-word labels to it. */
function frameOf(pre: Element, source: Element, root: Element): Element {
  let frame = pre;
  for (let box = pre.parentElement!; box !== root && box.parentElement !== root; box = box.parentElement!) {
    const holdsMore = [...box.querySelectorAll(`${TEXT_BLOCK}, pre, img, ${PLACEHOLDER}`)].some(
      (part) => !pre.contains(part),
    );
    if (holdsMore || box.matches(TEXT_BLOCK) || !labelsIn(box, source).every((label) => LANGUAGE.test(label))) break;
    if (!frame.querySelector(HEADER_CONTROL) && box.querySelector(HEADER_CONTROL)) frame = box;
  }
  return frame;
}

/** The element that holds a block's code. Text directly inside a `pre` is code too, even next to `code` elements. */
function sourceIn(block: Element, codeText: string): Element {
  const isAllCode =
    block.matches('pre') &&
    (block.querySelector(':scope > code ~ code') ||
      [...block.childNodes].some((node) => node instanceof Text && node.data.trim()));
  return (!isAllCode && block.querySelector(codeText === NOTHING ? 'code' : codeText)) || block;
}

/** A standard `pre`, with the file name from the block's header and any adjacent sentence, such as its output. */
function plainCodeBlock(replica: Replica, frame: Element, source: Element, header: Element | null): Element[] {
  const [label] = labelsIn(header ?? frame, source);
  const language = /language-(\S+)/.exec(source.className)?.[1];
  const isFileName = FILE_NAME.test(label ?? '');
  const languageName = language ?? (isFileName ? '' : label?.toLowerCase().replace(/^(copy|code)$/, '')) ?? '';
  // A highlighter that keeps the line breaks also wraps each line, so its wrappers must not add more.
  const text = textWithBreaks(
    source,
    source.textContent.includes('\n') ? '.cm-line' : '.cm-line, .line, div:not(:has(div))',
  );
  const code = replica.element('code', text);
  if (/^\S+$/.test(languageName)) code.className = `language-${languageName}`;
  const others = labelsIn(frame, source).filter((one) => one !== label && one.split(' ').length > 2);
  const isTitle = isFileName || (label?.split(' ').length ?? 0) > 2;
  return [
    ...(isTitle ? [replica.element('p', label!)] : []),
    text.trim() ? replica.element('pre', code) : replica.element('p', placeholder(replica, EMPTY_CODE_BLOCK)),
    ...others.map((one) => replica.element('p', one)),
  ];
}

/** Keeps collapsed code if the block's header or preview is visible. Drops a block that shows only controls. */
export function keepCollapsedCode(replica: Replica, { codeBlock, codeText }: Layout): void {
  const isHidden = (part: Element): boolean => replica.hidden.has(part);
  replica.each(codeBlock, (block) => {
    const source = sourceIn(block, codeText);
    const shows = textsIn(block, (part) => isHidden(part) || part.matches(CONTROL)).length > 0;
    const mayShowPicture = !!block.querySelector(':is(svg, img, canvas, iframe):not(button *)');
    if (!shows && !mayShowPicture && source.textContent.trim()) replica.hidden.add(block);
    if (!shows) return;
    for (let part = source; part !== block; part = part.parentElement!) replica.hidden.delete(part);
  });
}

export function normalizeCodeBlocks(replica: Replica, layout: Layout): void {
  const done = new Set<Element>();
  const normalize = (block: Element, codeText = NOTHING, codeHeader = NOTHING): void => {
    if (done.has(block)) return;
    // A block may show the picture that its code produces, instead of the code or next to it.
    const pictures = [...block.querySelectorAll(`${PLACEHOLDER}, img`)].filter((part) => !part.closest(CONTROL));
    for (const picture of pictures) picture.remove();
    const source = sourceIn(block, codeText);
    const header = block.querySelector(codeHeader);
    const frame = header ? block : frameOf(block, source, replica.root);
    for (const control of source.querySelectorAll(CONTROL)) control.remove();
    const isOnlyPicture = pictures.length > 0 && !/\S\s+\S/.test(textsIn(source).join(' '));
    const parts = isOnlyPicture ? [] : plainCodeBlock(replica, frame, source, header);
    for (const part of parts) done.add(part);
    frame.replaceWith(...parts, ...pictures.map((picture) => replica.element('p', picture)));
  };
  replica.each(layout.codeBlock, (block) => normalize(block, layout.codeText, layout.codeHeader));
  replica.each('pre', (block) => normalize(block));
}
