// Matches the selectors that a recording writes. They are Playwright's, but are matched here with surf's own roles
// and names, since the same code must judge a selector when it is written and when it is replayed.

import { allRoots, ancestors } from '../../dom/flat-tree.ts';
import { collapseSpaces } from '../../dom/text.ts';
import { isVisible } from '../../dom/visibility.ts';
import { accessibleName, roleOf } from '../aria.ts';

const QUOTED = String.raw`"((?:\\.|[^"\\])*)"`;
const BY_ROLE = new RegExp(String.raw`^role=([a-z]+)\[name=${QUOTED}\]$`, 's');
const BY_TEXT = new RegExp(`^text=${QUOTED}$`, 's');
const BY_CONTENT = new RegExp(String.raw`^(.+):has\(:text-is\(${QUOTED}\)\)$`, 's');

/** One link of a chain: a role and name, a text, or CSS that may have to contain a text. */
export interface Part {
  role?: string;
  name?: string;
  css?: string;
  contains?: string;
}

export const quote = (text: string): string => `"${text.replaceAll(/["\\]/g, String.raw`\$&`)}"`;

/** Undoes `quote`, and the CSS escapes with which a workflow inserts a value. */
const unquote = (text: string): string =>
  text.replaceAll(/\\(?:([\da-f]{1,2}) |(.))/gs, (_, code?: string, character = '') =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : String(character),
  );

export function partsOf(selector: string): Part[] {
  const links = selector.match(/(?:"(?:\\.|[^"\\])*"|(?!>>)[^"])+/gs) ?? [];
  return links.map((link) => {
    const text = link.replace(/^>?\s*/, '').trimEnd();
    const [role, words, content] = [BY_ROLE, BY_TEXT, BY_CONTENT].map((form) => form.exec(text));
    if (role) return { role: role[1], name: unquote(role[2]!) };
    if (words) return { name: unquote(words[1]!) };
    return content ? { css: content[1], contains: unquote(content[2]!) } : { css: text };
  });
}

const select = (css: string): Element[] => allRoots().flatMap((root) => [...root.querySelectorAll(css)]);

/** The elements that have this as one of their own runs of text. */
const withText = (text: string): Element[] =>
  select(':not(script, style, title)').filter((element) => ownTexts(element).includes(collapseSpaces(text)));

export const ownTexts = (element: Element): string[] =>
  [...element.childNodes].flatMap((node) => (node instanceof Text && collapseSpaces(node.data)) || []);

function matchesOfPart({ role, name = '', css, contains }: Part): Element[] {
  if (role)
    return select('*').filter((one) => roleOf(one) === role && accessibleName(one, role) === collapseSpaces(name));
  if (css === undefined) return withText(name);
  if (contains === undefined) return select(css);
  const holders = new Set<Element>(withText(contains).flatMap((element) => ancestors(element)));
  return select(css).filter((element) => holders.has(element));
}

/** A selector's matches. Hidden ones count only if none is visible. It has none if only Playwright can read it. */
export function matchesOf(selector: string): Element[] {
  let found: Element[] | undefined;
  try {
    for (const part of partsOf(selector)) {
      const scopes = found && new Set(found);
      const isInScope = (element: Element): boolean => ancestors(element).some((up, at) => at > 0 && scopes!.has(up));
      found = scopes ? matchesOfPart(part).filter(isInScope) : matchesOfPart(part);
    }
  } catch {
    return [];
  }
  const visible = found?.filter(isVisible) ?? [];
  return visible.length > 0 ? visible : (found ?? []);
}
