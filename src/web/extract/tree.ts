/** An element of the small tree that extraction works on. A text is a node too, with the tag `#text`. */
export interface Node {
  tag: string;
  attributes: Record<string, string | undefined>;
  children: Node[];
  text: string;
  /** How many characters it holds, leaving out white space, and how many of those are in links. */
  size: number;
  linkSize: number;
}

const NONE = Object.freeze({});

/** Control characters, which a terminal would obey, and tag characters outside a flag, which spell unseen words. */
const UNSEEN = /(\u{1F3F4}[\u{E0061}-\u{E007A}]{5}\u{E007F})|[^\P{Cc}\s]|[\u{E0000}-\u{E007F}]/gu;
const printable = (text: string): string => text.replaceAll(UNSEEN, '$1');

export function textNode(source: string): Node {
  const text = printable(source);
  return { tag: '#text', attributes: NONE, children: [], text, size: text.replaceAll(/\s+/g, '').length, linkSize: 0 };
}

export function element(tag: string, children: Node[] = [], attributes: Node['attributes'] = NONE): Node {
  let [size, linkSize] = [0, 0];
  for (const child of children) {
    size += child.size;
    linkSize += child.linkSize;
  }
  return { tag, attributes, children, text: '', size, linkSize: tag === 'a' && attributes.href ? size : linkSize };
}

/** The attribute that marks a formula. The parser gives names in lower case, so no page can set this one. */
const TEX = 'data-TeX';

/** A formula. TeX ignores the space that keeps its source from being read as a tag. */
export const formula = (tex: string, isDisplayed: boolean): Node =>
  element(isDisplayed ? 'div' : 'var', [textNode(tex)], {
    [TEX]: printable(tex).replaceAll(/<(?=\/|[a-z][^<>]*>)/gi, '< '),
  });

export const setOf = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

const BLOCKS = setOf(`address article aside blockquote body caption center dd details dialog div dl dt fieldset
  figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr html legend li main menu nav ol p pre search section
  summary table tbody td tfoot th thead tr ul`);

export const isBlock = (node: Node): boolean => BLOCKS.has(node.tag);
export const isHeading = (node: Node): boolean => /^h[1-6]$/.test(node.tag);
export const isFormula = (node: Node): boolean => node.attributes[TEX] !== undefined;
export const isImage = (node: Node): boolean => node.tag === 'img';
/** How many of its characters are outside links. */
export const proseOf = (node: Node): number => node.size - node.linkSize;
export const oneLine = (text: string): string => printable(text).replaceAll(/\s+/g, ' ').trim();

/** The nodes that match, in page order, without looking inside those. */
export function findAll(node: Node, matches: (node: Node) => boolean, found: Node[] = []): Node[] {
  for (const child of node.children) {
    if (matches(child)) found.push(child);
    else findAll(child, matches, found);
  }
  return found;
}

export const contains = (node: Node, matches: (node: Node) => boolean): boolean =>
  node.children.some((child) => matches(child) || contains(child, matches));

/** A node's text, with spaces around each block. */
export function spacedText(node: Node): string {
  const text = node.text + node.children.map(spacedText).join('');
  return isBlock(node) || node.tag === 'br' ? ` ${text} ` : text;
}

/** A node's text on one line. */
export const lineOf = (node: Node): string => oneLine(spacedText(node));

export const withoutFragment = (url: string): string => url.split('#', 1)[0]!;

/** An absolute address, if it is one for the web or for writing to a person. Scripts and data blobs are not. */
export function absoluteUrl(address: string | undefined, base: string): string | undefined {
  const url = address?.trim() ? URL.parse(address, URL.canParse(base) ? base : undefined) : null;
  return url && /^(?:https?|ftp|mailto|tel):$/.test(url.protocol) ? url.href : undefined;
}
