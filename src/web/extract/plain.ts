import { noMetadata, type Content, type Format } from './content.ts';
import { writeHtml } from './html.ts';
import { element, textNode } from './tree.ts';

/** Text that is given as it is. */
export function plainContent(kind: Content['kind'], text: string, format: Format): Content {
  const content = format === 'html' ? writeHtml(element('body', [element('pre', [textNode(text)])])) : text;
  return { kind, title: '', content, text, metadata: noMetadata(), headings: [], tables: [], links: [], warnings: [] };
}
