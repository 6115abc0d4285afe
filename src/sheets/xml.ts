import { isTag, type Element, type ParentNode } from 'domhandler';
import { DomUtils, parseDocument } from 'htmlparser2';

/* XML is read as a tree and changed as text, so that all but the changed elements keep their bytes. */

/** Replaces the text from `from` up to `to`. */
export interface Splice {
  from: number;
  to: number;
  text: string;
}

export const parseXml = (xml: string): Element =>
  parseDocument(xml, { xmlMode: true, withStartIndices: true, withEndIndices: true }).children.find(isTag)!;

export const localName = (name: string): string => name.slice(name.indexOf(':') + 1);
/** An element's namespace prefix, with its colon. Most programs write none. */
export const prefixOf = ({ name }: Element): string => name.slice(0, name.indexOf(':') + 1);

/** The elements at this path below a node. */
export const childrenAt = (node: ParentNode | undefined, ...path: string[]): Element[] =>
  path.reduce(
    (level, name) =>
      level.flatMap(({ children }) => children.filter(isTag).filter((one) => localName(one.name) === name)),
    (node ? [node] : []) as Element[],
  );

export const textIn = (elements: Element[]): string => DomUtils.textContent(elements);

export const escapeXml = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;').replaceAll('"', '&quot;');

export const replacing = ({ startIndex, endIndex }: Element, text: string): Splice => ({
  from: startIndex!,
  to: endIndex! + 1,
  text,
});

export const inserting = (at: number, text: string): Splice => ({ from: at, to: at, text });

/** Changes an attribute that the element has. */
export function setting(xml: string, element: Element, attribute: string, value: string | number): Splice {
  const tag = xml.slice(element.startIndex!, element.endIndex! + 1);
  const { 0: found, index } = new RegExp(`\\s${attribute}\\s*=\\s*("[^"]*"|'[^']*')`).exec(tag)!;
  const from = element.startIndex! + index;
  return { from, to: from + found.length, text: ` ${attribute}="${value}"` };
}

/** Insertions at one place keep their order, and come before an element that is replaced there. */
export function spliced(xml: string, splices: Splice[]): string {
  let done = 0;
  const parts = splices
    .toSorted((one, other) => one.from - other.from || one.to - other.to)
    .map(({ from, to, text }) => {
      const kept = xml.slice(done, from);
      done = to;
      return kept + text;
    });
  return parts.join('') + xml.slice(done);
}
