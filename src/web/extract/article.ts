import { withoutComments } from './asides.ts';
import { namedAs } from './names.ts';
import { isSentence, isUnit } from './prune.ts';
import { articleUnits } from './readability.ts';
import { contains, element, findAll, isBlock, isHeading, proseOf, type Node } from './tree.ts';
import { twinsOf } from './twins.ts';

/** For each node, how many of its characters Readability kept. */
type Shares = Map<Node, number>;

export interface Article {
  /** What Readability kept. */
  text: Node;
  /** The page's elements that hold all of that, from the outermost to the innermost. */
  containers: Node[];
  /** Whether the page has other posts beside it. */
  isPost: boolean;
}

function sharesOf(node: Node, kept: Set<Node>, shares: Shares = new Map()): Shares {
  let size = kept.has(node) ? node.size : 0;
  if (size === 0) for (const child of node.children) size += sharesOf(child, kept, shares).get(child) ?? 0;
  return size > 0 ? shares.set(node, size) : shares;
}

function containersOf(node: Node, shares: Shares): Node[] {
  const inner = node.children.find((child) => shares.has(child) && shares.get(child) === shares.get(node));
  return [node, ...(inner && !isUnit(inner) ? containersOf(inner, shares) : [])];
}

/** The element that holds the paragraphs. What little was kept around it is a summary or a footer. */
function innermost(node: Node, shares: Shares): Node {
  const inner = node.children.find((child) => (shares.get(child) ?? 0) > 0.9 * shares.get(node)!);
  if (!inner || !/^(?:div|article|section|main)$/.test(inner.tag)) return node;
  const isAlike = ({ tag, attributes }: Node) => tag === inner.tag && attributes.class === inner.attributes.class;
  const isText = (other: Node) => /^(?:p|#text|blockquote|table|ul|ol)$/.test(other.tag) || isAlike(other);
  const hasMoreText = node.children.some((other) => other !== inner && (shares.get(other) ?? 0) > 60 && isText(other));
  return hasMoreText ? node : innermost(inner, shares);
}

const isTableOfValues = (node: Node): boolean => node.tag === 'table' && isUnit(node) && proseOf(node) > node.size / 2;

const isNamedNote = namedAs('admonition caution danger important note tip warning');

/** A note or a titled section in prose. Readability drops these for their tag, or for a word of the title in their id. */
function isPassage(node: Node): boolean {
  const isNote = node.attributes.role === 'note' || isNamedNote(node);
  const isSection = node.tag === 'section' && !node.attributes.class && contains(node, isHeading);
  return (isNote || isSection) && node.linkSize < node.size / 4;
}

/** What Readability kept, with the words, passages, tables, pictures and headings that it dropped from among that. */
function keptPart(node: Node, shares: Shares): Node {
  if (isUnit(node)) return node;
  const first = node.children.findIndex((child) => shares.has(child));
  const last = node.children.findLastIndex((child) => shares.has(child));
  const hasWords = isSentence(node) && node.children.some((child) => child.tag === '#text' && shares.has(child));
  const children = node.children.flatMap((child, at) => {
    if (hasWords && at > first && at < last && !isBlock(child) && !contains(child, isBlock)) return child;
    if (shares.has(child)) return keptPart(child, shares);
    if (child.size === 0 && child.children.length === 0) return child;
    const isPictureOrHeading = child.size === 0 || (isHeading(child) && child.linkSize === 0);
    if ((at > first && at < last && (isPictureOrHeading || isPassage(child))) || isTableOfValues(child)) return child;
    return isBlock(child) ? element('div', findAll(child, isTableOfValues)) : [];
  });
  return element(node.tag, children, node.attributes);
}

/** The elements from a node down to the paragraphs' parent, by way of the child of which most was kept. */
function heaviestPath(node: Node, shares: Shares): Node[] {
  const [inner] = node.children
    .filter((child) => shares.has(child))
    .toSorted((one, other) => shares.get(other)! - shares.get(one)!);
  return !inner || inner.tag === 'p' || isUnit(inner) ? [node] : [node, ...heaviestPath(inner, shares)];
}

function attempt(page: Node, title: string, readsNames: boolean): Article {
  const kept = articleUnits(page, title, readsNames);
  const chosen = sharesOf(page, kept);
  const { texts, arePosts } = twinsOf(heaviestPath(page, chosen), title);
  const dropped = texts.filter((text) => !chosen.has(text));
  for (const unit of findAll(element('div', arePosts ? [] : dropped), isUnit)) kept.add(unit);
  const shares = sharesOf(page, kept);
  const containers = containersOf(page, shares);
  return {
    containers,
    text: shares.has(page) ? keptPart(innermost(containers.at(-1)!, shares), shares) : element('div'),
    isPost: arePosts && dropped.length > 0,
  };
}

/** The page's article, by Readability. */
export function findArticle(page: Node, title: string): Article {
  const byNames = attempt(page, title, true);
  const uncommented = withoutComments(page);
  if (byNames.text.size > Math.max(400, proseOf(uncommented) / 5)) return byNames;
  // Readability drops elements for their class names. Where that leaves little, the article's wrapper may have been one.
  const byShape = attempt(uncommented, title, false);
  return byShape.text.size > 2 * byNames.text.size ? byShape : byNames;
}
