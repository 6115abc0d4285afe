import type { Readiness } from '../../../../contract/page/read-views.ts';
import type { AuthState, PageType } from '../../../../contract/page/perception-views.ts';
import { SIGN_IN, SIGN_OUT } from '../read/readiness.ts';
import type { Item } from '../read/tree.ts';

const SIGN_UP = /\bsign[ -]?up\b|\bregister\b|create (an? |your )?(new )?account/i;
const ACCOUNT =
  /\b(my|your) (account|profile)\b|\b(account|profile|user) (menu|settings)|\bsigned in as\b|google account:/i;
const EXPIRED = /session (has )?(expired|timed out)|(been|were) (signed|logged) out|(sign|log) ?in again/i;
/** Words that any site's markup may use for the parts of a conversation. */
const TURNS = ['message', 'turn', 'response', 'query', 'conversation', 'chat']
  .flatMap((word) => [`[data-testid*=${word}]`, `[class*=${word}]`])
  .join();
const TURN_WORDS =
  /(^|[\s_-])(user|human|assistant|model|bot)[_-](message|turn|response|query)|(message|chat)[_-](bubble|row|input|editor)|conversation[_-](turn|container)/i;

/** The page's features that the classification rules use. */
export function evidenceOf(items: Item[]) {
  const names = (matches: (item: Item) => boolean): string =>
    items
      .filter(matches)
      .map(({ name }) => name.slice(0, 200))
      .join('\n');
  const counts = Map.groupBy(items, ({ role }) => role);
  const count = (...roles: string[]): number => roles.reduce((sum, role) => sum + (counts.get(role)?.length ?? 0), 0);
  const fields = items.filter(({ role }) => ['textbox', 'searchbox', 'combobox'].includes(role));
  const texts = counts.get('text') ?? [];
  return {
    items,
    count,
    fields,
    texts,
    passwords: fields.filter(({ element }) => element.matches('[type=password]')),
    editors: fields.filter(({ element }) => element.matches('textarea, [contenteditable]')),
    address: `${location.pathname}${location.hash}`,
    headline: [document.title, ...(counts.get('heading') ?? []).slice(0, 3).map(({ name }) => name)].join('\n'),
    labels: names((item) => fields.includes(item)),
    buttons: names(({ role }) => role === 'button'),
    actions: names(({ kind, name }) => kind === 'control' && name.length < 40),
    chars: texts.reduce((sum, { name }) => sum + name.length, 0),
    opening: texts
      .slice(0, 80)
      .map(({ name }) => name.slice(0, 300))
      .join('\n'),
  };
}
export type Evidence = ReturnType<typeof evidenceOf>;

function hasChatTurns(): boolean {
  const marks = (element: Element): string => `${element.getAttribute('class')} ${element.getAttribute('data-testid')}`;
  if (document.querySelector('[role=log], [data-message-author-role], [data-turn]')) return true;
  return [...document.querySelectorAll(TURNS)].some((element) => TURN_WORDS.test(marks(element)));
}

/** The rules for each page type. Each rule that holds adds its weight to the type's score. */
function rulesOf(page: Evidence): Partial<Record<PageType, [weight: number, holds: unknown][]>> {
  const { count, address, headline, labels, buttons, passwords, editors, fields, chars } = page;
  const route = (words: string): boolean => new RegExp(`/(${words})(/|\\.|$)`, 'i').test(address);
  const isLarge = ({ element }: Item): boolean =>
    element.clientWidth * element.clientHeight > innerWidth * innerHeight * 0.2;
  const figures = page.texts.filter(({ name }) => /^[+$€£-]*[\d.,]+ ?[%kKMB]?$/.test(name)).length;
  const hasPriceAndCart = /add to (cart|bag|basket)|buy now/i.test(page.actions);
  return {
    login: [
      [4, passwords.length === 1 && fields.length <= 4 && !SIGN_OUT.test(page.actions)],
      [2, SIGN_IN.test(headline) && fields.length > 0],
      [2, route('log-?in|sign[-_]?in|sso')],
    ],
    signup: [
      [3, SIGN_UP.test(headline) && !SIGN_IN.test(headline) && fields.length > 0],
      [2, route('sign[-_]?up|register|join')],
      [2, passwords.length > 0 && SIGN_UP.test(buttons) && !SIGN_IN.test(buttons)],
      [2, passwords.length === 2 || passwords.some(({ element }) => element.matches('[autocomplete=new-password]'))],
    ],
    checkout: [
      [3, /card number|\bcv[vc]\b|billing|shipping address/i.test(labels)],
      [2, /place (your )?order|pay now|^pay\b|complete purchase/im.test(buttons)],
      [3, route('checkout|cart|payment') || /check ?out\b|shopping (cart|bag)/i.test(headline)],
    ],
    compose: [
      [4, editors.length > 0 && /^(to|subject|title|recipients?)\b/im.test(labels)],
      [2, editors.length > 0 && /^(publish|post|save draft)\b/im.test(buttons)],
      [2, route('compose|new|write|edit')],
    ],
    chat: [
      [3, hasChatTurns()],
      [3, editors.some(({ name }) => /\b(message|ask|prompt|chat|follow-up)\b/i.test(name))],
      [2, editors.length > 0 && /^send\b/im.test(buttons) && fields.length <= 2],
      [2, route('chat|c|conversations?|messages')],
      [3, /^(you|\S+) said:?$/im.test(`${headline}\n${page.opening}`)],
    ],
    search_results: [
      [3, /search results|results for\b|\b[\d,]+ results\b/i.test(`${headline}\n${page.opening}`)],
      [2, /[?&](q|query|search|search_query)=./.test(location.search)],
      [1, route('search|results')],
    ],
    settings: [
      [3, /\b(settings|preferences)\b/i.test(headline)],
      [3, route('settings|preferences')],
      [1, count('switch', 'checkbox', 'combobox') >= 3 && /^save/im.test(buttons)],
    ],
    dashboard: [
      [3, /\b(dashboard|analytics)\b/i.test(headline) || route('dashboard|analytics')],
      [1, /\boverview\b/i.test(headline)],
      [2, figures >= 4 && count('row') < 5],
    ],
    profile: [
      [2, /\bprofile\b/i.test(headline) || route('profile|users?|u|@[^/]+')],
      [2, /\bfollowers\b/i.test(`${page.opening}\n${page.actions}`)],
      [1, /^(follow|edit profile)$/im.test(page.actions)],
    ],
    media: [[4, page.items.some((item) => item.role === 'video' && isLarge(item))]],
    feed: [
      [4, count('feed') > 0 || count('article') >= 4],
      [1, route('feed|home|timeline')],
    ],
    docs: [
      [3, route('docs?|documentation|reference|manual|guides?') || location.hostname.startsWith('docs.')],
      [2, /\b(documentation|reference|manual|API)\b/.test(headline)],
      [2, count('heading') >= 3 && !!document.querySelector('pre')],
    ],
    table: [[3.5, count('row') >= 5 && count('row') * 8 > count('paragraph') * 10]],
    detail: [
      [4, hasPriceAndCart && count('heading') > 0],
      [2.5, chars > 800 && count('heading') > 0],
    ],
  };
}

const MIN_SCORE = 2.5;

export function pageTypeOf(page: Evidence, { state }: Readiness): PageType {
  if (state === 'challenge' && page.passwords.length === 0) return 'captcha';
  if (state === 'error' || state === 'not-found') return 'error_page';
  if (page.items.every(({ kind }) => kind === 'structure' || kind === 'landmark') && !page.count('iframe'))
    return 'blank';
  const scores = Object.entries(rulesOf(page)).map(([type, rules]) => ({
    type: type as PageType,
    score: rules.reduce((sum, [weight, holds]) => sum + (holds ? weight : 0), 0),
  }));
  const best = scores.reduce((one, other) => (other.score > one.score ? other : one));
  return best.score >= MIN_SCORE ? best.type : 'other';
}

export function authStateOf({ actions, opening, headline, chars }: Evidence, type: PageType): AuthState {
  const offersSignIn = type === 'login' || SIGN_IN.test(actions);
  if (EXPIRED.test(`${headline}\n${opening}`) && (offersSignIn || chars < 500)) return 'session_expired';
  if (SIGN_OUT.test(actions)) return 'logged_in';
  if (offersSignIn || type === 'signup') return 'logged_out';
  return ACCOUNT.test(actions) ? 'logged_in' : 'unknown';
}
