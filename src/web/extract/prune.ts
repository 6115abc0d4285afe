import { isDataTable } from './tables.ts';
import { contains, element, isBlock, isFormula, isImage, type Node } from './tree.ts';

/** A part of the page that is kept or dropped whole. */
export const isUnit = (node: Node): boolean =>
  node.children.length === 0 || node.tag === 'pre' || isFormula(node) || (node.tag === 'table' && isDataTable(node));

/** Whether an element has running text of its own, of which its inline children are then words. */
export const isSentence = ({ children }: Node): boolean =>
  children.reduce((sum, { tag, size }) => sum + (tag === '#text' ? size : 0), 0) > 20;

/** A copy in which the parts that match are dropped or replaced. Units and sentences are never taken apart. */
export function pruned(node: Node, matches: (node: Node) => boolean, replace?: (node: Node) => Node): Node {
  if (isUnit(node)) return node;
  const hasWords = isSentence(node);
  const children: Node[] = [];
  for (const child of node.children) {
    if (child.tag === '#text' || (hasWords && !isBlock(child) && !contains(child, isImage))) children.push(child);
    else if (!matches(child)) children.push(pruned(child, matches, replace));
    else if (replace) children.push(replace(child));
  }
  return element(node.tag, children, node.attributes);
}
