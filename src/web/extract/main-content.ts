import { findArticle } from './article.ts';
import { withoutAsides, withoutCaptions, withoutComments } from './asides.ts';
import { mainRegion, withoutFrame } from './frame.ts';
import { declaredGenre, isAnswered, isInSeries, isInThread, isManual } from './genre.ts';
import type { Head } from './metadata.ts';
import { aroundRecipe } from './recipe.ts';
import { simplify } from './simplify.ts';
import { trimStory } from './story.ts';
import { contains, element, findAll, isHeading, lineOf, proseOf, type Node } from './tree.ts';

/** Fewer characters than this are no article. More are needed on a page without a publisher's metadata. */
const [MIN_ARTICLE_SIZE, MIN_PLAIN_SIZE] = [200, 800];
/** Below a shorter text than this, comments are the content, as under a question or a link. */
const MIN_COMMENTED_SIZE = 1000;

/** Whether an article is what the page is for. A page that calls itself one is given more trust. */
function isMostOf(region: Node, text: Node, isDeclared: boolean): boolean {
  const rest = isDeclared || text.size > MIN_COMMENTED_SIZE ? withoutComments(region) : region;
  if (isDeclared) return text.size > proseOf(rest) / 5;
  return text.size > 0.6 * proseOf(rest) && text.size > rest.size / 4 && text.linkSize < text.size / 3;
}

/** A story under the heading that the page's title repeats. */
function underHeading(story: Node, region: Node, { title, base }: Head): Node {
  const heading = findAll(region, isHeading).find((node) => node.size > 0 && title.startsWith(lineOf(node)));
  if (!heading || story.children.some((block) => isHeading(block) && lineOf(block) === lineOf(heading))) return story;
  return element('body', [...simplify(heading, base).children, ...story.children]);
}

/**
 * A page's main content, simplified. A story is what Readability chooses. A manual is the whole element around that
 * choice, since its lists of links and short lines are content. Any other page is all but the site's frame.
 */
export function mainContent(body: Node, head: Head): Node {
  const { base, title, metadata } = head;
  const page = withoutFrame(body);
  const region = mainRegion(page);
  const genre = declaredGenre(body, metadata);
  const isDeclared = genre === 'article';
  const hasArticle = isDeclared || contains(region, ({ tag }) => tag === 'article');
  if (genre === 'collection' || (!hasArticle && isManual(region, body))) return simplify(region, base);

  const { text, containers, isPost } = findArticle(page, title);
  const isPublished = isDeclared || Object.keys(metadata.openGraph).length > 0;
  const isLongEnough = text.size >= (isPublished ? MIN_ARTICLE_SIZE : MIN_PLAIN_SIZE);
  const isOneOfMany = isPost || isInThread(containers) || isInSeries(containers) || isAnswered(containers, region);
  if (!isLongEnough || isOneOfMany || !isMostOf(region, text, isDeclared)) return simplify(region, base);

  const article = containers.findLast(({ tag }) => tag === 'article');
  if (isManual(isDeclared ? containers.at(-1)! : (article ?? region), body)) {
    const titled = containers.findLast((one) => one.size < 2 * text.size && contains(one, ({ tag }) => tag === 'h1'));
    return simplify(isDeclared ? withoutAsides(article ?? titled ?? containers.at(-1)!) : (article ?? region), base);
  }
  const recipe = aroundRecipe(withoutAsides(text), containers, metadata);
  if (recipe) return simplify(withoutComments(recipe.size < region.size ? recipe : region), base);
  if (!isPublished) return underHeading(simplify(withoutAsides(text), base), region, head);
  const addresses = [base, metadata.canonicalUrl ?? metadata.openGraph.url ?? base];
  const story = trimStory(simplify(withoutCaptions(withoutAsides(text)), base), addresses);
  return isDeclared ? story : underHeading(story, region, head);
}
