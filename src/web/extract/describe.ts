import type { Content, Format, Link } from './content.ts';
import { writeHtml } from './html.ts';
import { writeMarkdown } from './markdown.ts';
import { recordsOf } from './tables.ts';
import { writeText } from './text.ts';
import { absoluteUrl, findAll, isHeading, lineOf, withoutFragment, type Node } from './tree.ts';

/** The links to other pages, each once, with the first words that one of them has. */
export function linksOf(root: Node, base: string): Link[] {
  const texts = new Map<string, string>();
  for (const link of findAll(root, ({ tag }) => tag === 'a')) {
    const url = absoluteUrl(link.attributes.href, base);
    if (!url?.startsWith('http') || withoutFragment(url) === withoutFragment(base) || texts.get(url)) continue;
    texts.set(url, lineOf(link));
  }
  return Array.from(texts, ([url, text]) => ({ url, text }));
}

/** A simplified tree in a format, as plain text and as records. Only plain text is without the headline of `titled`. */
export function describe(
  simple: Node,
  format: Format,
  titled = simple,
): Pick<Content, 'content' | 'text' | 'headings' | 'tables'> {
  const text = writeText(simple);
  return {
    content: format === 'text' ? text : format === 'html' ? writeHtml(titled) : writeMarkdown(titled),
    text,
    headings: findAll(titled, isHeading).map((node) => ({ level: Number(node.tag[1]), text: lineOf(node) })),
    tables: findAll(simple, ({ tag }) => tag === 'table').map(recordsOf),
  };
}
