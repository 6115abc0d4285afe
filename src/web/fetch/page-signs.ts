import type { Content } from '../extract/content.ts';
import type { Shown } from './bot-checks.ts';

/* Signs that a reply with a good status is still not the page that was wanted. Most need the text to be short. */

const MAX_WALL_CHARS = 1500;
const FEW_CHARS = 80;
const MAX_NOTICE_CHARS = 500;
const MAX_TEASER_CHARS = 3000;

/** The whole headline of an error page, for the status that it should have come with. */
const ERROR_HEADLINES = [
  [
    404,
    /^(error )?404( error)?$|^((error )?404 )?((page|file) )?not found( 404)?$|^(th(e|is|at) )?page (you .{1,25} )?(can ?(no)?t be found|could ?(not|n t) be found|can t be found|does ?(not|n t) exist|was not found)$|^seite nicht gefunden$|^page (introuvable|non trouvée)$|^página no encontrada$|^ページが見つかりません$|^页面不存在$|^페이지를 찾을 수 없습니다$/,
  ],
  [
    403,
    /^((error )?403 )?(access denied|request (rejected|blocked))$|^(error )?403 forbidden$|^you have been blocked$/,
  ],
  [
    503,
    /^((error )?50\d )?(internal server error|bad gateway|gateway time ?out|service (temporarily )?unavailable)$|^((site|we re|we are) )?(down for|under) maintenance$|^error establishing a database connection$/,
  ],
] as const;

/** The status that a short page states in its title or first line, although its reply had a good one. */
export function statedStatus({ title, text }: Shown): number | undefined {
  if (text.length > MAX_NOTICE_CHARS) return undefined;
  // A title also has the site's name, before or after the page's.
  const headlines = [...title.split(/ [|·–—-] /), text.split('\n', 1)[0]!].map((line) =>
    line
      .toLowerCase()
      .replaceAll(/[^\p{L}\d]+/gu, ' ')
      .trim()
      .replace(/^((wh)?oops|sorry) /, ''),
  );
  return ERROR_HEADLINES.find(([, pattern]) => headlines.some((line) => pattern.test(line)))?.[0];
}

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
  const isOnlyForm =
    text === '' ||
    (text.length < FEW_CHARS && /passw/i.test(text)) ||
    (text.length < MAX_NOTICE_CHARS / 2 && /forgot(ten)? (your )?password/i.test(text));
  if ((isOnlyForm || SIGN_IN_TITLE.test(title)) && PASSWORD_FIELD.test(markup)) return true;
  return text.length < MAX_WALL_CHARS / 2 && SIGN_IN_DEMAND.test(text);
}

const PAYWALL_DEMAND =
  /\bsubscribe (now |today )?to (continue|keep) reading|\bsubscribe (now |today )?to (continue\b(?! [a-z])|(read|unlock|access) (this|the (full|rest)))|\bto (continue|keep) reading,? (please )?subscribe|\b(this (article|story|post|content) is|available) (only |exclusively |reserved )*(for|to|available to) (paid |paying )?(subscribers|members)|\breached your (free )?(article|monthly) limit|^\W*subscription required/im;

export const isPaywall = ({ text }: Shown): boolean => text.length <= MAX_WALL_CHARS && PAYWALL_DEMAND.test(text);

/** Whether an article breaks off with a demand to subscribe, or is short and says that it is not free. */
export function isTeaser({ text, markup }: Shown): boolean {
  const isDemand = (line: string): boolean => line.length < 250 && (PAYWALL_DEMAND.exec(line)?.index ?? Infinity) < 10;
  if (text.slice(-MAX_NOTICE_CHARS).split('\n').some(isDemand)) return true;
  return text.length < MAX_TEASER_CHARS && /"isAccessibleForFree"\s*:\s*"?false/i.test(markup);
}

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

/** The address to which a page sends its visitor by `<meta http-equiv="refresh">` or that header, as it is written. */
export function refreshTarget(markup: string, header = ''): string | undefined {
  const head = markup.slice(0, 20_000).replaceAll(/<!--.*?(-->|$)|<(noscript|script)\b.*?(<\/\2>|$)/gis, '');
  const [tag = ''] = /<meta\b[^<>]{0,300}\bhttp-equiv\s*=\s*["']?refresh\b[^<>]{0,300}>/i.exec(head) ?? [];
  const [, , quoted, bare] = /\bcontent\s*=\s*(?:(["'])(.*?)\1|([^\s>]+))/is.exec(tag) ?? [];
  const content = quoted ?? bare ?? header;
  const [, seconds, target] = /^\s*(\d+)[\d.]*\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)/i.exec(content) ?? [];
  // A long delay ends a session or moves a slide show on. It is no redirect.
  return Number(seconds) <= 10 ? target?.trim().replaceAll('&amp;', '&') : undefined;
}
