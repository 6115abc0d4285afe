import { codeBlock, inlineCode, isCodeBlock, isGutter, wrapperLanguage } from './code.ts';
import { isDataTable, rowsOf } from './tables.ts';
import {
  absoluteUrl,
  contains,
  element,
  isBlock,
  isFormula,
  isHeading,
  isImage,
  lineOf,
  oneLine,
  setOf,
  textNode,
  withoutFragment,
} from './tree.ts';
import type { Node } from './tree.ts';

const SAME_AS = new Map(
  Object.entries({ b: 'strong', i: 'em', s: 'del', strike: 'del', tt: 'code', kbd: 'code', samp: 'code', menu: 'ul' }),
);
const KEPT_BLOCKS = setOf('blockquote dd dl dt h1 h2 h3 h4 h5 h6');
const KEPT_INLINE = setOf('del em strong sub sup');
const MATHML = setOf(`mfrac mi mn mo mover mroot mrow msqrt msub msubsup msup mtable mtd mtext mtr munder munderover`);

const isEmpty = (node: Node): boolean => node.size === 0 && !isImage(node) && !contains(node, isImage);

function image({ attributes }: Node, base: string): Node[] {
  const { src, srcset, alt, title, width, height } = attributes;
  const addresses = [attributes['data-src'], attributes['data-lazy-src'], src, srcset?.trim().split(/,?\s/)[0]];
  const url = addresses.map((address) => absoluteUrl(address, base)).find(Boolean);
  const isPixel = [width, height].some((length) => length === '0' || length === '1');
  return url && !isPixel ? [element('img', [], { src: url, alt: oneLine(alt || title || '') })] : [];
}

/** A link beside a heading or definition to itself, such as ¶ or #. */
const isPermalink = (link: Node): boolean =>
  link.size <= 1 && !!link.attributes.href?.includes('#') && /^[#¶§\u200B\uE000-\uF8FF]?$/.test(lineOf(link));

const isCopyButton = (node: Node): boolean => node.tag === 'button' && /^copy\b/i.test(lineOf(node));

/** Markdown does not read `**.**` as emphasis, so punctuation alone is left plain. */
const isMarkable = (tag: string, node: Node): boolean =>
  node.size > 0 && (node.size > 2 || tag.startsWith('su') || /[\p{L}\p{N}]/u.test(lineOf(node)));

const mathOf = (node: Node): Node[] => {
  if (node.tag === '#text') return [node];
  const children = node.children.flatMap(mathOf);
  return MATHML.has(node.tag) ? [element(node.tag, children)] : children;
};

/** Puts each run of text in a paragraph. A block, or two line breaks in a row, end a run. */
function asBlocks(nodes: Node[]): Node[] {
  const blocks: Node[] = [];
  let run: Node[] = [];
  let breaks = 0;
  function endRun(): void {
    const paragraph = element('p', run);
    if (!isEmpty(paragraph)) blocks.push(paragraph);
    run = [];
  }
  for (const node of nodes) {
    if (node.tag === 'br') breaks++;
    else if (isBlock(node)) {
      endRun();
      if (node.tag !== 'p' || node.children.length > 0) blocks.push(node);
    } else if (!isEmpty(node) || (run.length > 0 && breaks === 0)) {
      if (breaks > 1) endRun();
      if (breaks === 1 && run.length > 0) run.push(element('br'));
      run.push(node);
      breaks = 0;
    }
  }
  endRun();
  return blocks;
}

/** The content of an item or a cell. A lone paragraph is unwrapped, which keeps a list tight. */
function asFlow(nodes: Node[]): Node[] {
  const blocks = asBlocks(nodes);
  const [first, ...rest] = blocks;
  return first?.tag === 'p' && rest.every(({ tag }) => tag === 'ul' || tag === 'ol')
    ? [...first.children, ...rest]
    : blocks;
}

const asInline = (nodes: Node[]): Node[] =>
  nodes.flatMap((node) => (isBlock(node) ? [textNode(' '), ...asInline(node.children), textNode(' ')] : node));

/** Markdown's links and emphasis cannot hold blocks. A card's link goes on its heading, or else on its first line. */
function linked(children: Node[], href: string): Node[] {
  const link = (nodes: Node[]) => element('a', nodes, { href });
  if (!children.some(isBlock)) return isEmpty(link(children)) ? children : [link(children)];
  const blocks = asBlocks(children);
  const label = blocks.find(isHeading) ?? blocks.find(({ tag, size }) => tag === 'p' && size > 0);
  if (!label) return [element('p', [link(asInline(blocks))])];
  return blocks.map((block) => (block === label ? element(block.tag, [link(block.children)]) : block));
}

const wholeNumber = (value: string | undefined) => (/^\d{1,9}$/.test(value?.trim() ?? '') ? value!.trim() : undefined);

function list(tag: string, children: Node[], start: string | undefined): Node[] {
  const items: Node[][] = [];
  for (const child of children) {
    if (child.tag === 'li') items.push([...child.children]);
    else if (items.length > 0) items.at(-1)!.push(child);
    else if (!isEmpty(child)) items.push([child]);
  }
  const filled = items.map((item) => element('li', asFlow(item))).filter((item) => !isEmpty(item));
  return filled.length > 0 ? [element(tag, filled, { start: tag === 'ol' ? wholeNumber(start) : undefined })] : [];
}

interface Context {
  base: string;
  /** The language that a wrapper of a code block names. */
  language?: string;
  parent?: string;
}

function table(source: Node, context: Context): Node {
  const inside = (node: Node) => node.children.flatMap((child) => simplifyNode(child, context));
  const rows = rowsOf(source).map(({ cells, isHeader }) =>
    element(
      'tr',
      cells.map((cell) =>
        element(isHeader ? 'th' : cell.tag, asFlow(inside(cell)), {
          colspan: wholeNumber(cell.attributes.colspan),
          rowspan: wholeNumber(cell.attributes.rowspan),
        }),
      ),
    ),
  );
  const captions = source.children.filter(({ tag, size }) => tag === 'caption' && size > 0);
  return element('table', [...captions.map((caption) => element('caption', asInline(inside(caption)))), ...rows]);
}

function simplifyNode(node: Node, context: Context): Node[] {
  const { attributes } = node;
  const tag = SAME_AS.get(node.tag) ?? node.tag;
  if (tag === '#text') return [{ ...node, text: node.text.replaceAll(/\s+/g, ' ') }];
  if (isFormula(node)) return [node];
  if (tag === 'br' || tag === 'hr') return [element(tag)];
  if (tag === 'img') return image(node, context.base);
  if (tag === 'math') return [element('math', mathOf(node))];
  if (tag === 'input' && attributes.type === 'checkbox' && context.parent === 'li')
    return [textNode(attributes.checked === undefined ? '[ ] ' : '[x] ')];
  if ((tag === 'a' && isPermalink(node)) || isCopyButton(node) || isGutter(node)) return [];
  if (isCodeBlock(node)) return node.size > 0 ? [codeBlock(node, context.language)] : [];
  if (tag === 'code') return inlineCode(node);
  if (tag === 'table' && isDataTable(node)) return [table(node, context)];

  const inner = { base: context.base, language: wrapperLanguage(node) ?? context.language, parent: tag };
  const children = node.children.flatMap((child) => simplifyNode(child, inner));
  if (tag === 'ul' || tag === 'ol') return list(tag, children, attributes.start);
  if (tag === 'li' && (context.parent === 'ul' || context.parent === 'ol')) return [element(tag, children)];
  if (KEPT_BLOCKS.has(tag)) {
    const block = element(tag, isHeading(node) ? asInline(children) : asFlow(children));
    return isEmpty(block) ? [] : [block];
  }
  // An empty paragraph still parts the text before it from the text after it.
  if (isBlock(node)) return [element('p'), ...asBlocks(children)];
  const href = tag === 'a' && absoluteUrl(attributes.href, context.base);
  const isOwnAnchor =
    href && /^h\d$/.test(context.parent ?? '') && withoutFragment(href) === withoutFragment(context.base);
  if (href && !isOwnAnchor) return linked(children, href);
  if (tag === 'button' || tag === 'label') return [textNode(' '), ...children, textNode(' ')];
  return KEPT_INLINE.has(tag) && !children.some(isBlock) && isMarkable(tag, node) ? [element(tag, children)] : children;
}

/**
 * Rebuilds a tree from the few elements that Markdown has, with absolute addresses. Every element and attribute of
 * the result is made here, so no script, handler or style of the page can be in it.
 */
export function simplify(root: Node, base: string): Node {
  return element('body', asBlocks(simplifyNode(root, { base })));
}
