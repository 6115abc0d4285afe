import { findAncestor, pageRoot } from '../../dom/flat-tree.ts';
import { blocksOf } from '../rendered-text.ts';
import { busyElements } from './readiness.ts';

const AROUND_CONTENT = 'nav, header, footer, aside, [role=navigation], [role=banner], [role=contentinfo]';
const PLACEHOLDER =
  /^(loading|please wait|one moment|fetching|redirecting)\b.{0,40}$|^.{0,40}\p{L}ing.{0,20}(\.\.\.|…)$/iu;
const EMPTY_MAIN = ':is(main, [role=main], #root, #app, #__next):empty';

/** How far a page has got with drawing its content. */
export interface Drawing {
  isParsed: boolean;
  hasScripts: boolean;
  /** The length of the text outside menus, headers and footers. Digits do not count, so that a clock is no change. */
  chars: number;
  /** The page shows a spinner or "Loading…", has an empty main element, or is about to refresh to another. */
  hasPlaceholder: boolean;
}

export function drawing(): Drawing {
  const lines = blocksOf(pageRoot())
    .filter(({ runs }) => !findAncestor(runs[0]?.element ?? null, (element) => element.matches(AROUND_CONTENT)))
    .map(({ text }) => text);
  const refresh = document.querySelector('meta[http-equiv=refresh i]')?.getAttribute('content') ?? '';
  const isLeaving = /^\s*[0-2]\b.*url/i.test(refresh);
  const main = document.querySelector(EMPTY_MAIN);
  return {
    isParsed: document.readyState !== 'loading',
    hasScripts: !!document.querySelector('script:not([type*=json]), meta[http-equiv=refresh i], body[onload]'),
    chars: lines.join('').replaceAll(/\d/g, '').length,
    hasPlaceholder:
      isLeaving ||
      (!!main && !main.shadowRoot) ||
      lines.some((line) => PLACEHOLDER.test(line)) ||
      busyElements().length > 0,
  };
}
