import { isBlock, type Node } from './tree.ts';

const ESCAPES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;', '"': '&quot;' };
const escape = (text: string, special: RegExp): string => text.replaceAll(special, (character) => ESCAPES[character]!);

function markupOf(node: Node): string {
  const { tag, attributes, children } = node;
  if (tag === '#text') return escape(node.text, /[&<>]/g);
  const written = Object.entries(attributes).map(([name, value]) =>
    value === undefined ? '' : ` ${name.toLowerCase()}="${escape(value, /[&<>"]/g)}"`,
  );
  const rest = /^(?:br|hr|img)$/.test(tag) ? '' : `${children.map(markupOf).join('')}</${tag}>`;
  return `<${tag}${written.join('')}>${rest}${isBlock(node) && tag !== 'td' && tag !== 'th' ? '\n' : ''}`;
}

/** Writes what is inside a simplified tree as HTML. */
export const writeHtml = (root: Node): string => root.children.map(markupOf).join('').trimEnd();
