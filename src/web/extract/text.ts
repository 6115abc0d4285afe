import { isBlock, isFormula, lineOf, type Node } from './tree.ts';

function inlineText(node: Node): string {
  if (node.tag === 'br') return '\n';
  const text = node.text + node.children.map(inlineText).join('');
  // Without a mark, 10<sup>3</sup> would read as 103.
  return node.tag === 'sup' && /^[-−+]?\d+$/.test(text) ? `^${text}` : text;
}

const indented = (marker: string, text: string): string =>
  marker + text.replaceAll(/\n(?=.)/g, `\n${' '.repeat(marker.length)}`);

/** The marker of each item of a list. */
export function markerOf(list: Node, index: number): string {
  return list.tag === 'ol' ? `${Number(list.attributes.start ?? 1) + index}. ` : '- ';
}

/** Writes a simplified tree as plain text: a blank line between blocks, and a tab between a table's cells. */
export function writeText(node: Node): string {
  const { tag, children } = node;
  if (tag === 'pre' || isFormula(node)) return (children[0]!.children[0] ?? children[0]!).text;
  if (tag === 'tr') return children.map(lineOf).join('\t');
  if (tag === 'table') return children.map(writeText).join('\n');
  if (tag === 'ul' || tag === 'ol')
    return children.map((item, index) => indented(markerOf(node, index), writeText(item))).join('\n');

  const inline = children.filter((child) => !isBlock(child));
  const line = inline
    .map(inlineText)
    .join('')
    .replaceAll(/ {2,}/g, ' ')
    .replaceAll(/ ?\n ?/g, '\n');
  const parts = [line.replaceAll(/\n{3,}/g, '\n\n').trim(), ...children.filter(isBlock).map(writeText)];
  return parts.filter(Boolean).join(tag === 'li' ? '\n' : '\n\n');
}
