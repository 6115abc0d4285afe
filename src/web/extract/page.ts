import { isTag, type Document } from 'domhandler';
import type { Content, ExtractOptions } from './content.ts';
import { describe, linksOf } from './describe.ts';
import { hiddenByStyle } from './hidden.ts';
import { mainContent } from './main-content.ts';
import { readHead } from './metadata.ts';
import { elementsNamed, parseHtml } from './parse.ts';
import { select } from './select.ts';
import { simplify } from './simplify.ts';
import { withinLimits } from './time-limit.ts';
import { element, findAll, lineOf, type Node } from './tree.ts';
import { visibleTree } from './visible.ts';

/** What a selector matches. The inside of a code block or a table stays one. */
function selected(document: Document, selector: string, hiddenNames: Set<string>): Node {
  const parts = select(document, selector).map((match) => {
    const parent = match.parent && isTag(match.parent) ? match.parent.name : '';
    return element(parent === 'pre' || parent === 'table' ? parent : 'div', [visibleTree(match, hiddenNames)]);
  });
  return element('body', parts);
}

/** The main content of an HTML page, or what the selector matches. */
export function extractPage(html: string, { url, format, selector }: ExtractOptions): Content {
  return withinLimits(() => {
    const document = parseHtml(html);
    const head = readHead(document, url);
    const hiddenNames = hiddenByStyle(document);
    const bodies = () => elementsNamed(document, ['body']).map((body) => visibleTree(body, hiddenNames));
    const whole = selector === undefined ? (bodies()[0] ?? element('body')) : selected(document, selector, hiddenNames);
    const described = describe(selector === undefined ? mainContent(whole, head) : simplify(whole, head.base), format);
    const source = selector === undefined ? 'The page' : `What "${selector}" matches`;
    return {
      kind: 'page',
      title: head.title || (findAll(whole, ({ tag }) => tag === 'h1').map(lineOf)[0] ?? ''),
      ...described,
      metadata: head.metadata,
      links: linksOf(whole, head.base),
      warnings: described.text === '' ? [`${source} has no visible text.`] : [],
    };
  });
}
