import { contains, element, findAll, isBlock, lineOf, oneLine, spacedText, textNode, type Node } from './tree.ts';

const LANGUAGE =
  /(?:^|\s)(?:lang(?:uage)?-|highlight-(?:source-|text-)?|brush:\s*|sourceCode\s+|hljs\s+(?!lang))([\w+#-]+)/;

/** The language that an element names, in the ways of the common highlighters. */
function languageOf({ attributes }: Node): string | undefined {
  const name = attributes['data-language'] ?? attributes['data-lang'] ?? LANGUAGE.exec(attributes.class ?? '')?.[1];
  return name && /^[\w+#-]+$/.test(name) && !/^(?:default|none|undefined)$/.test(name) ? name : undefined;
}

/** The language that the wrapper of a code block names. On a wider element, such a name is that of the prose. */
export function wrapperLanguage(node: Node): string | undefined {
  const language = languageOf(node);
  return language && node.size - element('div', findAll(node, isCodeBlock)).size < 50 ? language : undefined;
}

const GUTTER = /(?:^|[\s_-])(?:linenos?|line-?numbers?-rows|line-?number|gutter|lnt?|rouge-gutter)(?:\s|$)/;
export const isGutter = (node: Node): boolean =>
  GUTTER.test(node.attributes.class ?? '') && /^[\d\s]*$/.test(lineOf(node));

/** The source in a code block. Highlighters may make each line an element, and add line numbers and buttons. */
function sourceOf(block: Node): string {
  const parts: string[] = [];
  const endLine = () => parts.length > 0 && !parts.at(-1)!.endsWith('\n') && parts.push('\n');
  function add(node: Node): void {
    if (node.tag === 'button' || isGutter(node)) return;
    if (node.text || node.tag === 'br') parts.push(node.text || '\n');
    if (isBlock(node) || /(?:^|\s)(?:code-)?line(?:\s|$)/.test(node.attributes.class ?? '')) endLine();
    node.children.forEach(add);
    if (isBlock(node)) endLine();
  }
  add(block);
  return parts.join('').replaceAll('\u00A0', ' ').replace(/^\n+/, '').trimEnd();
}

/** A code block. `around` is the language that its wrapper names. */
export function codeBlock(block: Node, around: string | undefined): Node {
  const inner = block.children.find(({ tag }) => tag === 'code');
  const language = (inner && languageOf(inner)) ?? languageOf(block) ?? around;
  const attributes = { class: language && `language-${language}` };
  return element('pre', [element('code', [textNode(sourceOf(block))], attributes)]);
}

export const isCodeBlock = (node: Node): boolean =>
  node.tag === 'pre' ||
  (node.tag === 'code' &&
    contains(node, (part) => isBlock(part) || part.tag === 'br' || /\n.*\n/.test(part.text.trim())));

/** Code within a line, with the spaces at its edges moved outside it. */
export function inlineCode(node: Node): Node[] {
  const text = spacedText(node);
  const space = (edge: string | undefined) => textNode(edge?.trim() === '' ? ' ' : '');
  return node.size > 0
    ? [space(text[0]), element('code', [textNode(oneLine(text))]), space(text.at(-1))]
    : [space(text[0])];
}
