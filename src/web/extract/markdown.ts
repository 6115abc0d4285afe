import { markdownConverter } from '../../base/markdown.ts';
import { writeHtml } from './html.ts';
import { rectangleOf } from './tables.ts';
import { markerOf } from './text.ts';
import { element, isBlock, oneLine, spacedText, textNode, type Node } from './tree.ts';

/** Turndown copies all its output so far for each child that it adds, so many children are nested in groups. */
const GROUP_SIZE = 32;

/** What the wrappers that are made here do with their content, by their `data-part`. */
const parts: Record<string, (content: string) => string> = {
  group: (content) => content,
  cell: (content) =>
    ` ${content
      .trim()
      .split(/\n+/)
      .map((line) => line.trim())
      .join('<br>')
      .replaceAll('|', '\\|')} |`,
  row: (content) => `|${content}\n`,
  table: (content) => `\n\n${content}\n\n`,
};
const part = (name: string, children: Node[], tag = 'div'): Node =>
  element(tag, grouped(children), { 'data-part': name });
const writePart = (content: string, node: HTMLElement) => parts[node.getAttribute('data-part')!]!(content);

const converter = markdownConverter().addRule('part', {
  filter: (node) => node.hasAttribute('data-part'),
  replacement: writePart,
});

converter.options.preformattedCode = true;

const escapeMarkdown = converter.escape.bind(converter);
converter.escape = (text) =>
  escapeMarkdown(text)
    // `--flag` and `-1` start no list.
    .replace(/^\\(?=-+\w)/, '')
    // A page's words about a tag or an entity must not become one.
    .replaceAll(/<(?=[a-z/!?][^<>]*>|[a-z][\w-]*[\s/]+[\w-]+=)|&(?=#?\w+;)/gi, '\\$&');

converter.addRule('heading', {
  filter: ['h1', 'h2', 'h3', 'h4', 'h5', 'h6'],
  replacement: (content, { nodeName }) =>
    `\n\n${'#'.repeat(Number(nodeName[1]))} ${oneLine(content).replace(/^(\d+)\\\./, '$1.')}\n\n`,
});

/** Stands in an empty cell, which turndown would leave out. */
const FILLER = '\uFDD0';

function grouped(nodes: Node[]): Node[] {
  if (nodes.length <= GROUP_SIZE) return nodes;
  const groups: Node[] = [];
  for (let start = 0, end = 0; start < nodes.length; start = end) {
    end = start + GROUP_SIZE;
    // Turndown trims an inline element, and would lose a line break at its edge.
    while (nodes[end - 1]?.tag === 'br' || nodes[end]?.tag === 'br') end++;
    const group = nodes.slice(start, end);
    groups.push(element(group.some(isBlock) ? 'div' : 'span', group, { 'data-part': 'group' }));
  }
  return grouped(groups);
}

/** A table as rows of equal length under one header row, which is all that Markdown can hold. */
function pipeTable(table: Node): Node[] {
  const { caption, headers, rows } = rectangleOf(table);
  const cell = (nodes: Node[]) =>
    part('cell', nodes.some(({ size }) => size > 0) ? nodes : [...nodes, textNode(FILLER)]);
  const inside = (source: Node) => source.children.flatMap(prepared);
  const header = headers.map((cells) =>
    cell(cells.flatMap((one, at) => [textNode(at > 0 ? ' / ' : ''), ...inside(one)])),
  );
  const rule = headers.map(() => cell([textNode(`${FILLER}---`)]));
  const body = rows.map((cells) => cells.map((one, at) => cell(one === cells[at - 1] ? [] : inside(one))));
  const lines = [header, rule, ...body].map((cells) => part('row', cells));
  return [element('p', caption ? inside(caption) : []), part('table', lines)];
}

const isEmphasis = ({ tag }: Node): boolean => tag === 'strong' || tag === 'em' || tag === 'del';
const endsInBreak = ({ tag, children }: Node): boolean => {
  const last = children.findLast((child) => child.size > 0 || child.tag !== '#text');
  return tag === 'br' || (!!last && endsInBreak(last));
};

/** Whether Markdown would leave the marks of this emphasis as they are, as it does in `**Note:**go`. */
function isUnmarkable(node: Node, before?: Node, after?: Node): boolean {
  const text = spacedText(node);
  const isWord = (letter = '') => /[\p{L}\p{N}]/u.test(letter);
  const isSign = (letter = '') => /[\p{P}\p{S}]/u.test(letter);
  return (
    (isSign(text[0]) && isWord(before?.text.at(-1))) ||
    (isSign(text.at(-1)) && isWord(after?.text[0])) ||
    endsInBreak(node)
  );
}

/** Neighbours that Markdown would misread: `**a****b**` is joined, and `!` before a link must not make it a picture. */
function readable(nodes: Node[]): Node[] {
  const result: Node[] = [];
  for (const node of nodes.filter(({ tag, text }) => tag !== '#text' || text)) {
    const last = result.at(-1);
    if (last?.tag === node.tag && isEmphasis(node)) last.children.push(...node.children);
    else if (node.tag === 'a' && last?.text.endsWith('!')) result.push(textNode(' '), node);
    else result.push({ ...node, children: [...node.children] });
  }
  return result.flatMap((node, at) =>
    isEmphasis(node) && isUnmarkable(node, result[at - 1], result[at + 1]) ? node.children : node,
  );
}

function prepared(node: Node): Node[] {
  if (node.tag === 'table') return pipeTable(node);
  if (node.tag === 'img')
    return [element('img', [], { ...node.attributes, alt: node.attributes.alt?.replaceAll('<', '&lt;') })];
  if (node.children.length === 0 || node.tag === 'math') return [node];
  let children = readable(node.children).flatMap(prepared);
  if (node.tag === 'ul' || node.tag === 'ol')
    children = children.map((item, index) => element('li', item.children, { 'data-marker': markerOf(node, index) }));
  return [element(node.tag, grouped(children), node.attributes)];
}

/** Writes a simplified tree as Markdown. */
export function writeMarkdown(root: Node): string {
  return converter.turndown(writeHtml(prepared(root)[0]!)).replaceAll(FILLER, '');
}
