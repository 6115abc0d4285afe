import type { Head } from './metadata.ts';
import { articleUnits, isUnit } from './readability.ts';
import { without, type Node } from './tree.ts';

export function mainContent(body: Node, head: Head): Node {
  const kept = articleUnits(body, head.title);
  const article = without(body, (node) => node.size > 0 && node.tag === '#text' && isUnit(node) && !kept.has(node));
  return article.size > 200 ? article : body;
}
