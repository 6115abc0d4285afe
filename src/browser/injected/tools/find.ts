import { allRoots, ancestors } from '../dom/flat-tree.ts';
import { collapseSpaces, truncate } from '../dom/text.ts';
import { isVisible } from '../dom/visibility.ts';
import { accessibleName, roleOf } from './aria.ts';
import { NeedsPlaywright, PageToolError } from './error.ts';
import { elementOf, label, refOf, ROW } from './refs.ts';
import { renderedLine } from './rendered-text.ts';
import { redactor } from './secrets.ts';

/** A user's selector. The engine adds `matches` if the page has asked for Playwright to match it. */
export interface SelectorQuery {
  selector: string;
  matches?: Element[];
}

/** `css` is for the tools' own selectors, which are always plain CSS. */
export type Query = { ref: string } | { css: string } | SelectorQuery;

const MAX_LISTED = 5;
const ROW_CHARS = 80;
/** After `text=`: Playwright's quoted text, which must match exactly. */
const QUOTED = /^(".*"|'.*')$/s;
/** After `text=`: Playwright's regular expression or chain, unless the page has those very words. */
const PATTERN_OR_CHAIN = /^\/.*\/[a-z]*$|>>\s*\S/s;

const tagOf = (element: Element): string => element.localName + (element.id && `#${element.id}`);

/** Describes an element for a message: `button "Save"`, `div#overlay`. */
export function describe(element: Element, tag = tagOf(element)): string {
  const role = roleOf(element);
  const isPlain = !role || role === 'generic';
  const name = accessibleName(element) || (isPlain ? collapseSpaces((element as HTMLElement).innerText) : '');
  if (name) return label(isPlain ? truncate(tag) : role, truncate(redactor()(name)));
  return isPlain ? truncate(tag) : `${role} ${truncate(tag)}`;
}

/** As `describe`, with a class in place of a missing id, for those who inspect a page's styles. */
export const describeWithClass = (element: Element): string =>
  describe(element, tagOf(element) + (!element.id && element.classList[0] ? `.${element.classList[0]}` : ''));

const matching = (css: string): Element[] => allRoots().flatMap((root) => [...root.querySelectorAll(css)]);

/** The innermost visible elements whose text equals `words` or, failing that, contains them. */
function withText(words: string): Element[] {
  const wanted = collapseSpaces(words).toLowerCase();
  const lowerText = (element: Element): string =>
    collapseSpaces(
      element.matches('input[type=submit],input[type=button]') ? accessibleName(element) : element.textContent,
    ).toLowerCase();
  const having = new Set(matching('*').filter((element) => lowerText(element).includes(wanted) && isVisible(element)));
  const innermost = [...having].filter(
    (element) => !element.matches('html,body') && ![...element.children].some((child) => having.has(child)),
  );
  const exact = innermost.filter((element) => lowerText(element) === wanted);
  return exact.length > 0 ? exact : innermost;
}

/** A selector's matches, or undefined if only Playwright can tell. */
function ownMatches(selector: string): Element[] | undefined {
  const words = /^text=(.*)$/s.exec(selector)?.[1];
  if (words !== undefined) {
    const found = QUOTED.test(words) ? undefined : withText(words);
    return found?.length === 0 && PATTERN_OR_CHAIN.test(words) ? undefined : found;
  }
  // `querySelectorAll` would not do as the test: inside `:is()` it ignores what it does not know.
  if (!CSS.supports(`selector(:is(${selector}))`)) return undefined;
  try {
    const found = matching(selector);
    // Playwright's combinators reach from a host into its shadow root.
    return found.length === 0 && /[\s>]/.test(selector) && allRoots().length > 1 ? undefined : found;
  } catch {
    return undefined;
  }
}

export function findAll(query: Query): Element[] {
  if ('ref' in query) return [elementOf(query.ref)];
  if ('css' in query) return matching(query.css);
  const found = query.matches?.filter(({ isConnected }) => isConnected) ?? ownMatches(query.selector);
  if (!found) throw new NeedsPlaywright(query.selector);
  return found;
}

export const nothingMatches = (query: Query): PageToolError =>
  new PageToolError('element_not_found', `Nothing matches ${JSON.stringify(Object.values(query)[0])}.`);

/** What tells a match from the others: its row, or else the largest part of the page that holds no other. */
function surroundingsOf(element: Element, matches: Element[]): Element | undefined {
  const around = ancestors(element);
  const shared = new Set(matches.flatMap((other) => (other === element ? [] : ancestors(other))));
  return around.find((up) => up.matches(ROW)) ?? around.findLast((up) => !shared.has(up));
}

/** Lists the first few matches, as `e4 button "Delete" in "Ada Lovelace Delete"`. */
function listMatches(matches: Element[]): string {
  const listed = matches.slice(0, MAX_LISTED).map((element) => {
    const row = surroundingsOf(element, matches);
    const text = row ? renderedLine(row) : '';
    const isTelling = text !== '' && text !== accessibleName(element);
    const where = isTelling ? ` in ${JSON.stringify(truncate(redactor()(text), ROW_CHARS))}` : '';
    return `${refOf(element)} ${describe(element)}${where}`;
  });
  return listed.join(', ');
}

export const listRefs = (refs: string[]): string => listMatches(refs.map(elementOf));

/** The only element that matches. Hidden matches count only if none is visible. */
export function findOne(query: Query): Element {
  const all = findAll(query);
  const visible = all.length > 1 ? all.filter(isVisible) : all;
  const found = visible.length > 0 ? visible : all;
  if (found.length === 1) return found[0]!;
  if (found.length === 0) throw nothingMatches(query);
  const asked = JSON.stringify(Object.values(query)[0]);
  const more = found.length > MAX_LISTED ? ', …' : '';
  throw new PageToolError(
    'ambiguous_element',
    `${found.length} elements match ${asked}: ${listMatches(found)}${more}.`,
  );
}

export const refFor = (query: Query): string => refOf(findOne(query));
