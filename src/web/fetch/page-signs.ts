import type { Content } from '../extract/content.ts';
import type { Shown } from './bot-checks.ts';

/* Signs that a reply with a good status is still not the page that was wanted. Each needs the text to be short. */

const MAX_WALL_CHARS = 1500;
const FEW_CHARS = 80;

const SIGN_IN_TITLE = /\b(sign|log)[ -]?(in|on)\b|anmeld|connexion|iniciar sesión|로그인|ログイン|登录/i;
const SIGN_IN_PATH = /\/(log|sign)[_-]?in\b|\/(sso|authwall|authorize)\b/i;
const PASSWORD_FIELD = /<input\b[^<>]{0,300}\btype=["']?password/i;
const SIGN_IN_DEMAND =
  /\b(sign|log) ?in to (continue|(view|read|see|access) (this|the (full|rest)))|\byou (must|need to) (be (signed|logged) in|(sign|log) ?in) to (continue|view|read|see|access)|^\W*(login|sign-in|authentication) required/im;

/** A login in place of the page that was wanted. "Sign in" in a menu, or a login box beside the content, is not one. */
export function isSignInWall({ title, text, markup }: Shown, url: string, wanted: string): boolean {
  if (text.length > MAX_WALL_CHARS) return false;
  const isLoginPath = (address: string): boolean => SIGN_IN_PATH.test(new URL(address).pathname);
  if (isLoginPath(url) && !isLoginPath(wanted)) return true;
  const isOnlyForm = text === '' || (text.length < FEW_CHARS && /passw/i.test(text));
  if ((isOnlyForm || SIGN_IN_TITLE.test(title)) && PASSWORD_FIELD.test(markup)) return true;
  return text.length < MAX_WALL_CHARS / 2 && SIGN_IN_DEMAND.test(text);
}

const PAYWALL_DEMAND =
  /\bsubscribe (now |today )?to (continue|keep) reading|\bsubscribe (now |today )?to (continue\b(?! [a-z])|(read|unlock|access) (this|the (full|rest)))|\bto (continue|keep) reading,? (please )?subscribe|\b(this (article|story|post|content) is|available) (only |exclusively |reserved )*(for|to|available to) (paid |paying )?(subscribers|members)|\breached your (free )?(article|monthly) limit|^\W*subscription required/im;

export const isPaywall = ({ text }: Shown): boolean => text.length <= MAX_WALL_CHARS && PAYWALL_DEMAND.test(text);

/** A script that runs, and not a block of data such as JSON-LD. */
const SCRIPT = /<script\b(?![^<>]{0,300}\btype=["']?(?:application\/(?:ld\+)?json|text\/(?:template|plain)))/i;
/** Where frameworks draw an application, with nothing in it yet. */
const EMPTY_MOUNT =
  /<(?:(?:div|section)\b[^<>]{0,300}\bid=["']?(?:root|app|__next|__nuxt|___gatsby|svelte|react-root|main|content)["'\s>](?<!>)[^<>]{0,300}>|div id=(?:root|app)>|(?:main|app-root)\b[^<>]{0,300}>)\s*(?:loading[.…]*\s*)?<\/(?:div|section|main|app-root)>/i;
/** Any other empty element that a script could find, except the usual slots for advertisements and dialogs. */
const EMPTY_ELEMENT =
  /<(div|main|section|article|ul|ol|tbody|table|p|pre)\b[^<>]{0,300}\bid=(?![^\s>]{0,60}(?:\bads?\b|advert|banner|consent|cookie|modal|portal|toast|chat|disqus|comment|fb-root))[^<>]{0,300}>\s*<\/\1>/i;
const NEEDS_SCRIPTS =
  /\b(enable|turn on|requires?|needs?|without) javascript|javascript (is |must be )?(required|disabled|enabled|not available)/i;
const IS_LOADING = /(^|\s)(loading|please wait|redirecting)[\w ]{0,20}(\.\.\.|…)|^(loading|please wait)\W*$/i;

export const hasScripts = (markup: string): boolean => SCRIPT.test(markup);

/** Whether a page's content is still to be drawn by its scripts: surely, or perhaps. */
export function shellSign({ title, text, markup }: Shown): 'surely' | 'perhaps' | undefined {
  if (text.length > MAX_WALL_CHARS || !hasScripts(markup)) return undefined;
  const lines = text.split('\n').filter((line) => line.trim() && line.trim() !== title);
  const isNotice = (line: string): boolean => line.length < 250 && (NEEDS_SCRIPTS.test(line) || IS_LOADING.test(line));
  const notices = lines.filter(isNotice);
  const noticeChars = notices.join('').length;
  const ownChars = lines.join('').length - noticeChars;
  if (ownChars === 0 && (text === '' || noticeChars > 0 || EMPTY_ELEMENT.test(markup))) return 'surely';
  if (EMPTY_MOUNT.test(markup)) return ownChars < FEW_CHARS ? 'surely' : 'perhaps';
  if (noticeChars > ownChars || notices.some((line) => IS_LOADING.test(line))) return 'perhaps';
  return ownChars < FEW_CHARS && EMPTY_ELEMENT.test(markup) ? 'perhaps' : undefined;
}

/** A page that is there for its video: it says so, or has one with captions, and has little text of its own. */
export function isVideoPage({ text, metadata }: Content, markup: string): boolean {
  if (text.length > MAX_WALL_CHARS) return false;
  return !!metadata.openGraph.type?.startsWith('video') || (/<video\b/i.test(markup) && /<track\b/i.test(markup));
}

/** The address to which a page sends its visitor by `<meta http-equiv="refresh">`, as it is written there. */
export function refreshTarget(markup: string): string | undefined {
  const head = markup.slice(0, 20_000).replaceAll(/<!--.*?(-->|$)|<(noscript|script)\b.*?(<\/\2>|$)/gis, '');
  const [tag = ''] = /<meta\b[^<>]{0,300}\bhttp-equiv\s*=\s*["']?refresh\b[^<>]{0,300}>/i.exec(head) ?? [];
  const [, , content = ''] = /\bcontent\s*=\s*(["'])(.*?)\1/is.exec(tag) ?? [];
  const [, seconds, target] = /^\s*(\d+)[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)/i.exec(content) ?? [];
  // A long delay ends a session or moves a slide show on. It is no redirect.
  return Number(seconds) <= 10 ? target?.trim().replaceAll('&amp;', '&') : undefined;
}
