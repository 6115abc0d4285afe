import { allRoots } from '../dom/flat-tree.ts';
import { collapseSpaces, truncate } from '../dom/text.ts';
import { isVisible } from '../dom/visibility.ts';
import { accessibleName, roleOf } from './aria.ts';
import { PageToolError } from './error.ts';
import { elementOf, label, refOf } from './refs.ts';
import { redactor } from './secrets.ts';

export type Query = { ref: string } | { css: string } | { text: string };

const MAX_LISTED = 5;

/** Describes an element for a message: `button "Save"`, `div#overlay`. */
export function describe(element: Element): string {
  const role = roleOf(element);
  const mark = element.id ? `#${element.id}` : element.classList[0] ? `.${element.classList[0]}` : '';
  const tag = truncate(element.localName + mark);
  const isPlain = !role || role === 'generic';
  const name = accessibleName(element) || (isPlain ? collapseSpaces((element as HTMLElement).innerText) : '');
  return name ? label(isPlain ? tag : role, truncate(redactor()(name))) : isPlain ? tag : `${role} ${tag}`;
}

function matching(css: string): Element[] {
  try {
    return allRoots().flatMap((root) => [...root.querySelectorAll(css)]);
  } catch {
    throw new PageToolError(
      'bad_usage',
      `${css} is not a ref or a CSS selector. For words on the page, write text=WORDS.`,
    );
  }
}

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

export function findAll(query: Query): Element[] {
  return 'ref' in query ? [elementOf(query.ref)] : 'css' in query ? matching(query.css) : withText(query.text);
}

/** The only element that matches. Hidden matches count only if none is visible. */
export function findOne(query: Query): Element {
  const all = findAll(query);
  const visible = all.length > 1 ? all.filter(isVisible) : all;
  const found = visible.length > 0 ? visible : all;
  if (found.length === 1) return found[0]!;
  const asked = JSON.stringify(Object.values(query)[0]);
  if (found.length === 0) throw new PageToolError('element_not_found', `Nothing matches ${asked}.`);
  const listed = found.slice(0, MAX_LISTED).map((element) => `${refOf(element)} ${describe(element)}`);
  const more = found.length > MAX_LISTED ? ', …' : '';
  throw new PageToolError('ambiguous_element', `${found.length} elements match ${asked}: ${listed.join(', ')}${more}.`);
}

export const refFor = (query: Query): string => refOf(findOne(query));
