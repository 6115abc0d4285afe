import { isVisible } from './aria.ts';

export interface Wall {
  verdict: 'needs_human' | 'blocked';
  reason: string;
}

const CHECK_FRAME = /captcha|challenges\.cloudflare\.com|arkoselabs|turnstile/i;
export const CHECK_WORDS =
  /verify(ing)? (that )?you('re| are) (a )?human|are you a (ro)?bot|not a robot|checking (if the site|your browser)|^just a moment|unusual traffic|complete the (captcha|security check)|press (&|and) hold/im;
const LIMIT_WORDS = /too many requests|rate limit(ed| exceeded| reached)/i;
/** A wall has little else to say. A longer page with those words is about them. */
const MAX_WALL_ELEMENTS = 150;
const MAX_WALL_CHARS = 600;
/** A frame this low asks nothing. */
const MAX_BADGE_PX = 30;

export const isCheck = (frame: Element): boolean => {
  const { src, clientHeight } = frame as HTMLIFrameElement;
  return CHECK_FRAME.test(src) && !src.includes('size=invisible') && clientHeight > MAX_BADGE_PX && isVisible(frame);
};

/** What stands between an agent and the page, if anything does. `eventBus` is what an action has just made it say. */
export function wallOf(eventBus = ''): Wall | null {
  const check = [...document.getElementsByTagName('iframe')].find(isCheck);
  if (check) return { verdict: 'needs_human', reason: `The page shows a human check from ${new URL(check.src).host}.` };
  const isSmall = document.getElementsByTagName('*').length <= MAX_WALL_ELEMENTS;
  const texts = isSmall ? [`${document.title}\n${document.body?.innerText}`, eventBus] : [eventBus];
  const said = texts.filter(({ length }) => length <= MAX_WALL_CHARS).join('\n');
  const [asks, limits] = [CHECK_WORDS.exec(said), LIMIT_WORDS.exec(said)];
  if (asks) return { verdict: 'needs_human', reason: `The page shows a human check: "${asks[0]}".` };
  return limits && { verdict: 'blocked', reason: `The page shows a rate limit: "${limits[0]}".` };
}
