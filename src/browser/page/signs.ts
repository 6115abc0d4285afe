import { shown } from './dom.ts';
import type { Notice, PageMap, Sign } from './types.ts';

const MAX_NOTICE_CHARS = 300;

/** The first sign of this scope that shows. An answer can quote any notice, so message bodies are never evidence. */
export function findNotice(
  page: PageMap,
  scopes: Sign['scope'][],
  find: (selector: string) => HTMLElement[] = shown,
): Notice | null {
  const bodies = page.layouts.flatMap(({ answer, userText, composer }) => [answer, userText, composer]).join();
  for (const { code, scope, selector, text } of page.signs) {
    if (!scopes.includes(scope)) continue;
    for (const element of find(selector)) {
      if (element.closest(bodies) || (text && (element.closest(page.private) || element.querySelector(bodies))))
        continue;
      const says = element.innerText.replaceAll(/\s+/g, ' ').trim();
      if (!text || new RegExp(text, 'i').test(says)) return { code, text: says.slice(0, MAX_NOTICE_CHARS) };
    }
  }
  return null;
}
