import type { Content } from '../extract/content.ts';
import type { Shown } from './bot-checks.ts';

/* Signs that a reply with a good status is still not the page that was wanted. Each needs the text to be short. */

const MAX_WALL_CHARS = 1500;
const MAX_NOTICE_CHARS = 400;

const SIGN_IN_TITLE = /\b(sign|log)[ -]?(in|on)\b|anmeld|connexion|iniciar sesión|로그인|ログイン|登录/i;
const SIGN_IN_PATH = /\/(log|sign)[_-]?in\b|\/(sso|authwall|authorize)\b/i;
const PASSWORD_FIELD = /<input\b[^<>]*\btype=["']?password/i;
const SIGN_IN_DEMAND =
  /\b(sign|log) ?in to (continue|(view|read|see|access) (this|the (full|rest)))|\byou (must|need to) (be (signed|logged) in|(sign|log) ?in) to (continue|view|read|see|access)|^\W*(login|sign-in|authentication) required/im;

/** A login in place of the page. "Sign in" in a menu, or a login box beside the content, is not one. */
export function isSignInWall({ title, text, markup }: Shown, url: string, wasRedirected: boolean): boolean {
  if (text.length > MAX_WALL_CHARS) return false;
  const isLoginPath = SIGN_IN_PATH.test(new URL(url).pathname);
  if (isLoginPath && wasRedirected) return true;
  if (PASSWORD_FIELD.test(markup) && (isLoginPath || text.length < 80 || SIGN_IN_TITLE.test(title + text.slice(0, 40))))
    return true;
  return text.length < MAX_NOTICE_CHARS * 2 && SIGN_IN_DEMAND.test(text);
}

const PAYWALL_DEMAND =
  /\bsubscribe (now |today )?to (continue|keep) reading|\bsubscribe (now |today )?to (continue\b(?! [a-z])|(read|unlock|access) (this|the (full|rest)))|\bto (continue|keep) reading,? (please )?subscribe|\b(this (article|story|post|content) is|available) (only |exclusively |reserved )*(for|to|available to) (paid |paying )?(subscribers|members)|\breached your (free )?(article|monthly) limit|^\W*subscription required/im;

export const isPaywall = ({ text }: Shown): boolean => text.length <= MAX_WALL_CHARS && PAYWALL_DEMAND.test(text);

/** A script that runs, and not a block of data such as JSON-LD. */
const SCRIPT = /<script\b(?![^<>]*\btype=["']?(?:application\/(?:ld\+)?json|text\/(?:template|plain)))/i;
/** Where frameworks draw an application, with nothing in it yet. */
const EMPTY_MOUNT =
  /<(?:(?:div|section)\b[^<>]*\bid=["']?(?:root|app|__next|__nuxt|___gatsby|svelte|react-root|main|content)["'\s>](?<!>)[^<>]*>|div id=(?:root|app)>|(?:main|app-root)\b[^<>]*>)\s*(?:loading[.…]*\s*)?<\/(?:div|section|main|app-root)>/i;
const EMPTY_ELEMENT = /<(div|main|section|article|ul|ol|tbody|table|p|pre)\b[^<>]*\bid=[^<>]*>\s*<\/\1>/i;
const PLACEHOLDER =
  /\b(enable|turn on|requires?|needs?|without) javascript|javascript (is |must be )?(required|disabled|enabled|not available)|(^|\s)(loading|please wait|redirecting)[\w ]{0,20}(\.\.\.|…)|^(loading|please wait)\W*$/im;

/** Whether a page's content is still to be drawn by its scripts: surely, or perhaps. */
export function shellSign({ title, text, markup }: Shown): 'surely' | 'perhaps' | undefined {
  if (text.length > MAX_WALL_CHARS || !SCRIPT.test(markup)) return undefined;
  const own = text.replace(title, '').trim();
  if (own === '' && (text === '' || EMPTY_ELEMENT.test(markup))) return 'surely';
  if (own.length < MAX_NOTICE_CHARS / 2 && PLACEHOLDER.test(own)) return 'surely';
  if (EMPTY_MOUNT.test(markup)) return own.length < 80 ? 'surely' : 'perhaps';
  return own.length < 80 && EMPTY_ELEMENT.test(markup) ? 'perhaps' : undefined;
}

/** A page that is there for its video: it says so, or has one with captions, and has little text of its own. */
export function isVideoPage({ text, metadata }: Content, markup: string): boolean {
  if (text.length > MAX_WALL_CHARS) return false;
  return !!metadata.openGraph.type?.startsWith('video') || (/<video\b/i.test(markup) && /<track\b/i.test(markup));
}

/** The address to which a page sends its visitor by `<meta http-equiv="refresh">`, as it is written there. */
export function refreshTarget(markup: string): string | undefined {
  const head = markup.slice(0, 20_000).replaceAll(/<!--.*?(-->|$)|<(noscript|script)\b.*?(<\/\2>|$)/gis, '');
  const [tag = ''] = /<meta\b[^<>]*\bhttp-equiv\s*=\s*["']?refresh\b[^<>]*>/i.exec(head) ?? [];
  const [, , content = ''] = /\bcontent\s*=\s*(["'])(.*?)\1/is.exec(tag) ?? [];
  const [, seconds, target] = /^\s*(\d+)[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)/i.exec(content) ?? [];
  // A long delay ends a session or moves a slide show on. It is no redirect.
  return Number(seconds) <= 10 ? target?.trim().replaceAll('&amp;', '&') : undefined;
}
