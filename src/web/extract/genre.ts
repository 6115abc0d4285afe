import type { Metadata } from './content.ts';
import { namedAs } from './names.ts';
import { contains, findAll, isFormula, isHeading, lineOf, proseOf, type Node } from './tree.ts';

/** The schema.org types of a page's own subjects, not of what those refer to. */
function typesOf(body: Node, { jsonLd }: Metadata): string {
  type Item = { '@type'?: unknown; '@graph'?: unknown } | null;
  const items = (jsonLd as Item[]).flatMap((item) => [item, item?.['@graph'] as Item].flat());
  const marked = findAll(
    body,
    ({ attributes, size }) => !!attributes.itemtype && size > body.size / 5 && !attributes.itemtype.endsWith('WebPage'),
  );
  const types = [
    ...items.flatMap((item) => item?.['@type']),
    body.attributes.itemtype,
    ...marked.map(({ attributes }) => attributes.itemtype),
  ];
  return types.filter((type) => typeof type === 'string').join(' ');
}

/** What a page says that it is: one article, or a collection of parts, such as a thread, a listing or a product. */
export function declaredGenre(body: Node, metadata: Metadata): 'article' | 'collection' | undefined {
  const types = typesOf(body, metadata);
  const openGraph = metadata.openGraph.type ?? '';
  if (/DiscussionForumPosting|LiveBlogPosting|QAPage/.test(types)) return 'collection';
  if (/Article|BlogPosting/.test(types)) return 'article';
  if (/Question\b|CollectionPage|SearchResultsPage|ProfilePage/.test(types) || /product/i.test(openGraph))
    return 'collection';
  if (/article/i.test(openGraph)) return 'article';
  return /Product|JobPosting|Event\b/.test(types) ? 'collection' : undefined;
}

/** Whether it reads as a manual: it has code or formulas, or the page links to its sections. */
export function isManual(content: Node, body: Node): boolean {
  if (contains(content, (node) => node.tag === 'pre' || node.tag === 'math' || isFormula(node))) return true;
  if (findAll(content, ({ tag }) => tag === 'code').length > 2) return true;
  const targets = new Set(findAll(body, ({ tag }) => tag === 'a').map(({ attributes }) => attributes.href));
  const isTarget = ({ attributes: { id } }: Node) => !!id && targets.has(`#${id}`);
  const isSelfLink = ({ attributes: { href } }: Node) => /^#./.test(href ?? '');
  const linked = findAll(content, isHeading).filter(
    (node) => isTarget(node) || contains(node, (part) => isTarget(part) || isSelfLink(part)),
  );
  return linked.length > 1;
}

const isTitle = (node: Node): boolean => isHeading(node) && !/^(?:re|aw):/i.test(lineOf(node));
const kindOf = ({ tag, attributes }: Node): string => `${tag} ${attributes.class?.split(' ', 1)[0]}`;

/** Whether one of these nested elements is a post among others that are built alike and have no titles. */
export function isInThread(containers: Node[]): boolean {
  return containers.slice(1).some((post, at) => {
    if (!/(?:post|message|answer|reply|comment)(?:-?(?:container|wrapper|item))?$/i.test(kindOf(post))) return false;
    const others = containers[at]!.children.filter((other) => other !== post && kindOf(other) === kindOf(post));
    return others.some((other) => proseOf(other) > 20 && !contains(other, isTitle));
  });
}

/** Whether one of these nested elements is an entry among others, as in a live report, and not the page's subject. */
export function isInSeries(containers: Node[]): boolean {
  return containers.slice(1).some((entry, at) => {
    if (entry.tag !== 'article' || contains(entry, ({ tag }) => tag === 'h1')) return false;
    const isAlike = (other: Node) => other !== entry && kindOf(other) === kindOf(entry) && proseOf(other) > 100;
    return containers[at]!.children.filter(isAlike).length > 1;
  });
}

const [isNamedQuestion, isNamedAnswer] = [namedAs('question'), namedAs('answer')];

/** Whether one of these nested elements is a question that has answers, or one of those. */
export const isAnswered = (containers: Node[], region: Node): boolean =>
  containers.some((node) => isNamedQuestion(node) || isNamedAnswer(node)) && contains(region, isNamedAnswer);
