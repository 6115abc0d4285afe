import { allRoots } from '../dom/flat-tree.ts';
import { includesWords } from '../dom/text.ts';
import { isVisible } from '../dom/visibility.ts';
import { findAll, type Query } from './find.ts';

export const countShown = (query: Query): number => findAll(query).filter(isVisible).length;
export const isLoaded = (): boolean => document.readyState === 'complete';

export function showsText(words: string): boolean {
  const tops = allRoots().flatMap((root) => [...root.children].filter(isVisible));
  return tops.some((top) => includesWords((top as HTMLElement).innerText, words));
}

/** Resolves to true once the DOM has not changed for `quietMs`, or to false after `maxMs`. */
export function waitForStableDom(quietMs: number, maxMs: number): Promise<boolean> {
  return new Promise((resolve) => {
    const end = (isStill: boolean): void => {
      observer.disconnect();
      resolve(isStill);
    };
    let timer = setTimeout(end, quietMs, true);
    const observer = new MutationObserver(() => {
      clearTimeout(timer);
      timer = setTimeout(end, quietMs, true);
    });
    for (const root of allRoots())
      observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    setTimeout(end, maxMs, false);
  });
}

let lastInputAt: number | undefined;

function noteInput({ isTrusted }: Event): void {
  if (isTrusted) lastInputAt = Date.now();
}

/** Milliseconds since a person last clicked or typed in this document. Listening starts at the first call. */
export function msSinceInput(): number | null {
  for (const type of ['pointerup', 'keydown']) addEventListener(type, noteInput, true);
  return lastInputAt === undefined ? null : Date.now() - lastInputAt;
}
