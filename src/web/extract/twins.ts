import { findAll, isHeading, lineOf, proseOf, type Node } from './tree.ts';

/** Fewer characters than this are a label, not a post or a part of a story. */
const MIN_TEXT_SIZE = 40;
/** A shorter heading than this is a name or a label, not the title of another story. */
const MIN_TITLE_SIZE = 20;

/** An element's tag and first name, without the digits that number posts or stripe rows. */
const kindOf = ({ tag, attributes }: Node): string =>
  `${tag} ${(attributes.class?.trim().split(/\s/, 1)[0] ?? attributes.id ?? '').replaceAll(/\d+/g, '')}`;

const isText = (node: Node): boolean =>
  proseOf(node) > Math.max(MIN_TEXT_SIZE, node.size / 2) &&
  node.children.some((child) => /^(?:p|#text)$/.test(child.tag) && child.size > MIN_TEXT_SIZE);

/** The elements that are nested in a node as the last of the path is in its first. */
function along(node: Node, [first, ...rest]: Node[]): Node[] {
  if (kindOf(node) !== kindOf(first!)) return [];
  if (rest.length > 0) return node.children.flatMap((child) => along(child, rest));
  return node.attributes.class === first!.attributes.class && isText(node) ? [node] : [];
}

export interface Twins {
  /** The other texts, in page order. */
  texts: Node[];
  /** Whether they are posts, each with its author's link beside it, and not the parts of one story. */
  arePosts: boolean;
}

const NONE: Twins = { texts: [], arePosts: false };

/**
 * The texts that are wrapped just as the chosen one is, and have no title of their own. Readability keeps only the
 * longest of them. The path leads from the page down to that one.
 */
export function twinsOf(path: Node[], title: string): Twins {
  if (kindOf(path.at(-1)!).endsWith(' ')) return NONE;
  const isTitle = (node: Node) =>
    isHeading(node) &&
    node.size > MIN_TITLE_SIZE &&
    !/^(?:re|aw):/i.test(lineOf(node)) &&
    !title.includes(lineOf(node));

  for (let at = path.length - 2; at > 0; at--) {
    const branches = path[at - 1]!.children.map((branch) => ({ branch, texts: along(branch, path.slice(at)) }));
    const others = branches.filter(({ branch, texts }) => {
      const isTitled = () => findAll(branch, (node) => texts.includes(node) || isTitle(node)).some(isHeading);
      return branch !== path[at] && texts.length > 0 && !isTitled();
    });
    if (others.length === 0) continue;
    const isSigned = ({ branch, texts }: (typeof others)[number]) => branch.linkSize > texts[0]!.linkSize;
    const isInArticle = path.slice(0, at).some(({ tag }) => tag === 'article');
    return {
      texts: others.flatMap(({ texts }) => texts),
      arePosts: !isInArticle && others.every(isSigned),
    };
  }
  return NONE;
}
