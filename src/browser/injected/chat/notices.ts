import { collapseSpaces, innerTextOf } from '../dom/text.ts';
import { shown } from './query.ts';
import { NOTHING, type Notice, type NoticeRule, type PageMap } from './types.ts';

export const MAX_NOTICE_CHARS = 300;
const MAX_HOLDING_CHARS = 600;
const TEXT_LEAF = 'body :not(svg *, math *, :has(div, p))';

/** Whether an answer only says that the real one is still to come. */
export const isHoldingText = (pattern: string, answer: string): boolean =>
  answer.length < MAX_HOLDING_CHARS && new RegExp(pattern, 'i').test(answer);

/** A notice that the site gives in place of an answer. */
export function noticeAsAnswer({ signs }: PageMap, answer: string): Notice | null {
  const text = answer.length > MAX_NOTICE_CHARS ? '' : collapseSpaces(answer);
  const rule = text && signs.find((one) => one.scope === 'answer' && one.text && new RegExp(one.text, 'i').test(text));
  return rule ? { code: rule.code, text } : null;
}

/** The first visible notice in these scopes. An answer can quote any notice, so message bodies never count. */
export function findNotice(
  page: PageMap,
  scopes: NoticeRule['scope'][],
  find: (selector: string) => HTMLElement[] = shown,
): Notice | null {
  const bodies =
    page.layouts.flatMap(({ answer, userText, composer }) => [answer, userText, composer]).join() || NOTHING;
  for (const { code, scope, selector, text } of page.signs) {
    if (!scopes.includes(scope)) continue;
    for (const element of find(selector)) {
      if (element.closest(bodies) || (text && (element.closest(page.private) || element.querySelector(bodies))))
        continue;
      const message = collapseSpaces(innerTextOf(element));
      if (!text || new RegExp(text, 'i').test(message)) return { code, text: message.slice(0, MAX_NOTICE_CHARS) };
    }
  }
  return null;
}

/** The site's notice that another model is answering. Its markup is unknown, so this reads all text and is slow. */
export function limitOn(page: PageMap, pickerLabel: string): string | null {
  const signs = page.picker.limits
    .filter(({ of }) => new RegExp(of, 'i').test(pickerLabel))
    .map(({ text }): NoticeRule => ({ code: '', scope: 'page', selector: TEXT_LEAF, text }));
  return findNotice({ ...page, signs }, ['page'])?.text ?? null;
}
