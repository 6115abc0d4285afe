import { isTag, type Document } from 'domhandler';
import type { Content, ExtractOptions } from './content.ts';
import { describe, linksOf } from './describe.ts';
import { withHeadline } from './headline.ts';
import { hiddenByStyle, isHidden } from './hidden.ts';
import { mainContent } from './main-content.ts';
import { readHead } from './metadata.ts';
import { elementsNamed, parseHtml } from './parse.ts';
import { select } from './select.ts';
import { simplify } from './simplify.ts';
import { withinLimits } from './time-limit.ts';
import { absoluteUrl, element, findAll, lineOf, type Node } from './tree.ts';
import { visibleTree } from './visible.ts';

/** A page with fewer characters than this may be only the wrapper of its frames. */
const WRAPPER_CHARS = 200;

/** A warning with the addresses of the frames that a reader would see, if there are any. */
function framesWarning(document: Document, base: string): string[] {
  const addresses = elementsNamed(document, ['frame', 'iframe'])
    .filter((frame) => !isHidden(frame) && !/^[01]$/.test(frame.attribs.height ?? ''))
    .flatMap(({ attribs }) => absoluteUrl(attribs.src, base) ?? []);
  return addresses.length > 0
    ? [`Its frames are not read. Fetch them by themselves: ${addresses.slice(0, 5).join(' ')}`]
    : [];
}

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
    const main = selector === undefined ? mainContent(whole, head) : simplify(whole, head.base);
    const described = describe(main, format, selector === undefined ? withHeadline(main, whole, head) : main);
    const source = selector === undefined ? 'The page' : `What "${selector}" matches`;
    return {
      kind: 'page',
      title: head.title || (findAll(whole, ({ tag }) => tag === 'h1').map(lineOf)[0] ?? ''),
      ...described,
      metadata: head.metadata,
      links: linksOf(whole, head.base),
      warnings: [
        ...(described.text === '' ? [`${source} has no visible text.`] : []),
        ...(selector === undefined && described.text.length < WRAPPER_CHARS ? framesWarning(document, head.base) : []),
      ],
    };
  });
}
