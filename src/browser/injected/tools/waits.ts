import { isVisible } from './aria.ts';
import { findAll, rootsUnder, type Query } from './find.ts';
import { squeezed } from './flat-tree.ts';

export const countShown = (query: Query): number => findAll(query).filter(isVisible).length;
export const isLoaded = (): boolean => document.readyState === 'complete';

export function shows(words: string): boolean {
  const tops = rootsUnder().flatMap((root) => [...root.children].filter(isVisible));
  return tops.some((top) =>
    squeezed((top as HTMLElement).innerText)
      .toLowerCase()
      .includes(squeezed(words).toLowerCase()),
  );
}

/** True once the document has been still for `quietMs`, and false after `maxMs`. */
export function stillFor(quietMs: number, maxMs: number): Promise<boolean> {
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
    for (const root of rootsUnder())
      observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    setTimeout(end, maxMs, false);
  });
}

let lastInputAt: number | undefined;

function noteInput({ isTrusted }: Event): void {
  if (isTrusted) lastInputAt = Date.now();
}

/** How many milliseconds ago somebody clicked or typed in this document. It listens from its first call on. */
export function sinceInput(): number | null {
  for (const type of ['pointerup', 'keydown']) addEventListener(type, noteInput, true);
  return lastInputAt === undefined ? null : Date.now() - lastInputAt;
}
