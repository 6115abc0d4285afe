import { namedAs } from './names.ts';
import { pruned } from './prune.ts';
import { contains, element, findAll, isImage, lineOf, proseOf, type Node } from './tree.ts';

const isNamedComments = namedAs('comment comment_list respond');
const isNamedAside =
  namedAs(`author bio byline cta date dateline disclaimer disclosure meta more_stories most_popular most_read
  post_info promo promotion published read_more read_next recirc recommended related share sign_up social sponsor sponsored
  subscribe subscription tags time_stamp trending`);
const isNamedFold = namedAs('read_more subscribe subscription');
const isNamedCaption = namedAs('attribution caption carousel copyright credit cutline gallery slide_show');
const isNamedPicture = namedAs('figure image img media photo picture');

/** The most characters that a picture's caption has. */
const CAPTION_SIZE = 400;

const isComments = (node: Node): boolean => isNamedComments(node) && !contains(node, ({ tag }) => tag === 'h1');
export const withoutComments = (page: Node): Node => pruned(page, isComments);

/** Whether a part of an article is too large, or too plainly content, to be dropped for its name. */
const isEssential = (part: Node, article: Node): boolean =>
  proseOf(part) > proseOf(article) / 3 || contains(part, ({ tag }) => /^(?:blockquote|pre|table)$/.test(tag));

/** The rest of a story, in a wrapper that is named for the button or the subscription that reveals it. */
const isContinuation = (part: Node): boolean =>
  isNamedFold(part) && findAll(part, (node) => node.tag === 'p' && proseOf(node) > 150).length > 1;

/** An article without what stands beside its text: bylines, teasers, forms and comments. */
export function withoutAsides(article: Node): Node {
  const isAside = (node: Node) => /^(?:button|form)$/.test(node.tag) || isNamedAside(node) || isComments(node);
  return pruned(article, (node) => isAside(node) && !isEssential(node, article) && !isContinuation(node));
}

function isCaptioned(node: Node): boolean {
  if (node.tag === 'figcaption' || isNamedCaption(node)) return true;
  const isWrapper =
    node.tag === 'figure' || (/^(?:div|span)$/.test(node.tag) && node.size < CAPTION_SIZE && isNamedPicture(node));
  return isWrapper && contains(node, isImage);
}

function picturesOf(figure: Node): Node {
  const images = findAll(figure, isImage).map(({ attributes }) => attributes);
  const caption = images.length === 1 ? { alt: lineOf(figure) } : {};
  return element(
    'div',
    images.map((attributes) => element('img', [], { ...attributes, ...caption })),
  );
}

/** An article in which captions are not running text. A lone picture keeps its caption as its description. */
export const withoutCaptions = (article: Node): Node =>
  pruned(article, (node) => node.size > 0 && isCaptioned(node) && !isEssential(node, article), picturesOf);
