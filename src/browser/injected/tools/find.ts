import { isVisible, nameOf, roleOf } from './aria.ts';
import { shortened, squeezed } from './flat-tree.ts';
import { elementOf, label, refOf } from './refs.ts';
import { Refusal } from './refusal.ts';
import { redactor } from './secrets.ts';

export type Query = { ref: string } | { css: string } | { text: string };

const LISTED = 5;

/** An element as a message names it: `button "Save"`, `div#veil`. */
export function describe(element: Element): string {
  const role = roleOf(element);
  const mark = element.id ? `#${element.id}` : element.classList[0] ? `.${element.classList[0]}` : '';
  const tag = shortened(element.localName + mark);
  const isPlain = !role || role === 'generic';
  const name = nameOf(element) || (isPlain ? squeezed((element as HTMLElement).innerText) : '');
  return name ? label(isPlain ? tag : role, shortened(redactor()(name))) : isPlain ? tag : `${role} ${tag}`;
}

/** The document, and each open shadow root under it. */
export function rootsUnder(root: Document | ShadowRoot = document): (Document | ShadowRoot)[] {
  const roots = [root];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  while (walker.nextNode()) {
    const { shadowRoot } = walker.currentNode as Element;
    if (shadowRoot) roots.push(...rootsUnder(shadowRoot));
  }
  return roots;
}

function matching(css: string): Element[] {
  try {
    return rootsUnder().flatMap((root) => [...root.querySelectorAll(css)]);
  } catch {
    throw new Refusal('bad_usage', `${css} is not a ref or a CSS selector. For words on the page, write text=WORDS.`);
  }
}

/** The innermost visible elements that say just this or, failing those, that have it in their words. */
function saying(words: string): Element[] {
  const wanted = squeezed(words).toLowerCase();
  const textOf = (element: Element): string =>
    squeezed(
      element.matches('input[type=submit],input[type=button]') ? nameOf(element) : element.textContent,
    ).toLowerCase();
  const having = new Set(matching('*').filter((element) => textOf(element).includes(wanted) && isVisible(element)));
  const innermost = [...having].filter(
    (element) => !element.matches('html,body') && ![...element.children].some((child) => having.has(child)),
  );
  const exact = innermost.filter((element) => textOf(element) === wanted);
  return exact.length > 0 ? exact : innermost;
}

export function findAll(query: Query): Element[] {
  return 'ref' in query ? [elementOf(query.ref)] : 'css' in query ? matching(query.css) : saying(query.text);
}

/** Hidden matches count only where none is visible. */
export function findOne(query: Query): Element {
  const all = findAll(query);
  const visible = all.length > 1 ? all.filter(isVisible) : all;
  const found = visible.length > 0 ? visible : all;
  if (found.length === 1) return found[0]!;
  const asked = JSON.stringify(Object.values(query)[0]);
  if (found.length === 0) throw new Refusal('element_not_found', `Nothing matches ${asked}.`);
  const listed = found.slice(0, LISTED).map((element) => `${refOf(element)} ${describe(element)}`);
  const more = found.length > LISTED ? ', …' : '';
  throw new Refusal('ambiguous_element', `${found.length} elements match ${asked}: ${listed.join(', ')}${more}.`);
}
