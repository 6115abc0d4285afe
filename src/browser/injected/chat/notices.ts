import { textOf } from './any-element.ts';
import { shown } from './dom.ts';
import { NOTHING, type Notice, type PageMap, type Sign } from './types.ts';

const MAX_NOTICE_CHARS = 300;

/** A notice that the site gives in place of an answer. */
export function noticeAsAnswer({ signs }: PageMap, answer: string): Notice | null {
  const text = answer.length > MAX_NOTICE_CHARS ? '' : answer.replaceAll(/\s+/g, ' ').trim();
  const sign = text && signs.find((one) => one.scope === 'answer' && one.text && new RegExp(one.text, 'i').test(text));
  return sign ? { code: sign.code, text } : null;
}

/** The first sign of this scope that shows. An answer can quote any notice, so message bodies are never evidence. */
export function findNotice(
  page: PageMap,
  scopes: Sign['scope'][],
  find: (selector: string) => HTMLElement[] = shown,
): Notice | null {
  const bodies =
    page.layouts.flatMap(({ answer, userText, composer }) => [answer, userText, composer]).join() || NOTHING;
  for (const { code, scope, selector, text } of page.signs) {
    if (!scopes.includes(scope)) continue;
    for (const element of find(selector)) {
      if (element.closest(bodies) || (text && (element.closest(page.private) || element.querySelector(bodies))))
        continue;
      const says = textOf(element).replaceAll(/\s+/g, ' ').trim();
      if (!text || new RegExp(text, 'i').test(says)) return { code, text: says.slice(0, MAX_NOTICE_CHARS) };
    }
  }
  return null;
}

/** Its markup is not known, so every scrap of text is read: this is not for each look. */
export function limitOn(page: PageMap, pickerLabel: string): string | null {
  const signs = page.picker.limits
    .filter(({ of }) => new RegExp(of, 'i').test(pickerLabel))
    .map(({ text }): Sign => ({
      code: '',
      scope: 'page',
      selector: 'body :not(svg *, math *, :has(div, p))',
      text,
    }));
  return findNotice({ ...page, signs }, ['page'])?.text ?? null;
}
