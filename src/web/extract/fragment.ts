import { describe } from './describe.ts';
import { elementsNamed, parseHtml } from './parse.ts';
import { simplify } from './simplify.ts';
import { withinLimits } from './time-limit.ts';
import { element, type Node } from './tree.ts';
import { visibleTree } from './visible.ts';

/** All that is visible of a piece of HTML. */
export const fragmentTree = (html: string): Node =>
  element(
    'div',
    elementsNamed(parseHtml(`<body>${html}`), ['body']).map((body) => visibleTree(body)),
  );

/** Converts a whole piece of HTML, such as a field of an endpoint's JSON, without looking for main content. */
export function htmlToMarkdown(html: string, url: string): string {
  return withinLimits(() => describe(simplify(fragmentTree(html), url), 'markdown').content);
}
