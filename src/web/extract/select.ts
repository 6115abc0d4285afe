import { createRequire } from 'node:module';
import type { AnyNode, Document, Element } from 'domhandler';
import { messageOf, SurfError } from '../../base/errors.ts';

const require = createRequire(import.meta.url);

function matchesOf(document: Document, selector: string): Element[] {
  // Few calls have a selector, so the library is loaded here.
  const { selectAll } = require('css-select') as typeof import('css-select');
  try {
    if (/^\s*$|[>+~]\s*$/.test(selector)) throw new Error('It is incomplete');
    return selectAll<AnyNode, Element>(selector, document, { relativeSelector: false });
  } catch (error) {
    throw new SurfError('bad_selector', `"${selector}" is not a CSS selector. ${messageOf(error).trim()}.`);
  }
}

/** The elements that a selector matches, but for those inside another match. */
export function select(document: Document, selector: string): Element[] {
  const matches = matchesOf(document, selector);
  if (matches.length === 0) throw new SurfError('selector_unmatched', `Nothing on the page matches "${selector}".`);
  const matched = new Set<AnyNode>(matches);
  const isInMatch = ({ parent }: AnyNode): boolean => parent !== null && (matched.has(parent) || isInMatch(parent));
  return matches.filter((match) => !isInMatch(match));
}
