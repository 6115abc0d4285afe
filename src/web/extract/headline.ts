import type { Head } from './metadata.ts';
import { element, findAll, isHeading, lineOf, textNode, type Node } from './tree.ts';

const isTopHeading = ({ tag }: Node): boolean => tag === 'h1';

/** The longest heading that is most of a title of the page. Otherwise the title that it gives for sharing, if any. */
function headlineOf(body: Node, { title, metadata: { openGraph } }: Head): string | undefined {
  const titles = [title, openGraph.title ?? ''];
  const repeated = findAll(body, isHeading)
    .map(lineOf)
    .filter((line) => titles.some((one) => one.includes(line) && line.length > one.length / 3));
  const [longest] = repeated.toSorted((one, other) => other.length - one.length);
  return longest ?? openGraph.title ?? (openGraph.type === 'article' ? title : undefined);
}

/** Simplified content under the page's headline, unless it has that already. */
export function withHeadline(content: Node, body: Node, head: Head): Node {
  const headline = headlineOf(body, head);
  if (!headline || content.size === 0 || content.children.slice(0, 3).some(isTopHeading)) return content;
  if (findAll(content, isHeading).some((heading) => lineOf(heading) === headline)) return content;
  const blocks = content.children.filter((block) => block.tag !== 'p' || lineOf(block) !== headline);
  return element('body', [element('h1', [textNode(headline)]), ...blocks]);
}
