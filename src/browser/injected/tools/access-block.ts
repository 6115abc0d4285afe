import { isVisible } from '../dom/visibility.ts';

/** A human check or a rate limit that keeps a command from the page. */
export interface AccessBlock {
  verdict: 'needs_human' | 'blocked';
  reason: string;
}

const CAPTCHA_URL = /captcha|challenges\.cloudflare\.com|arkoselabs|turnstile/i;
export const HUMAN_CHECK_WORDS =
  /verify(ing)? (that )?you('re| are) (a )?human|are you a (ro)?bot|not a robot|checking (if the site|your browser)|^just a moment|unusual traffic|complete the (captcha|security check)|press (&|and) hold/im;
const LIMIT_WORDS = /too many requests|rate limit(ed| exceeded| reached)/i;
/** A blocking page has little content. A longer page with the same words is merely about them. */
const MAX_BLOCKING_ELEMENTS = 150;
const MAX_BLOCKING_CHARS = 600;
/** A CAPTCHA frame this short is only a badge. */
const MAX_BADGE_PX = 30;

export const isCaptchaFrame = (frame: Element): boolean => {
  const { src, clientHeight } = frame as HTMLIFrameElement;
  return CAPTCHA_URL.test(src) && !src.includes('size=invisible') && clientHeight > MAX_BADGE_PX && isVisible(frame);
};

/** Detects a human check or a rate limit. `addedText` is the text that an action has just added to the page. */
export function findAccessBlock(addedText = ''): AccessBlock | null {
  const check = [...document.getElementsByTagName('iframe')].find(isCaptchaFrame);
  if (check) return { verdict: 'needs_human', reason: `The page shows a human check from ${new URL(check.src).host}.` };
  const isSmall = !document.getElementsByTagName('*').item(MAX_BLOCKING_ELEMENTS);
  const texts = isSmall ? [`${document.title}\n${document.body?.innerText}`, addedText] : [addedText];
  const said = texts.filter(({ length }) => length <= MAX_BLOCKING_CHARS).join('\n');
  const [asks, limits] = [HUMAN_CHECK_WORDS.exec(said), LIMIT_WORDS.exec(said)];
  if (asks) return { verdict: 'needs_human', reason: `The page shows a human check: "${asks[0]}".` };
  return limits && { verdict: 'blocked', reason: `The page shows a rate limit: "${limits[0]}".` };
}
