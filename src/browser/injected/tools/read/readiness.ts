import { WANTS_CREDENTIALS, wantsCredentials } from '../../../../base/http-auth.ts';
import type { ReadinessCriteria } from '../../../../contract/page/read.ts';
import type { Readiness } from '../../../../contract/page/read-views.ts';
import { pageRoot } from '../../dom/flat-tree.ts';
import { collapseSpaces, includesWords } from '../../dom/text.ts';
import { isRendered } from '../../dom/visibility.ts';
import { HUMAN_CHECK_WORDS, isCaptchaFrame } from '../access-block.ts';
import { findAll, type SelectorQuery } from '../find.ts';
import { renderedText } from '../rendered-text.ts';
import { redactor } from '../secrets.ts';
import { loadError, otherDocument } from './document.ts';
import type { Item } from './tree.ts';

/** Wording counts only on a page this short, since an article may be about CAPTCHAs. */
const SHORT_PAGE_CHARS = 1200;
const NOT_FOUND =
  /^(error )?404\b|\b404 (error|not found)|^not found$|page (was |could )?not (be )?found|page (doesn.t|does not) exist/im;
const BROKEN =
  /^(error )?(403|429|50[0-4])\s*(\W|$)|internal server error|service unavailable|bad gateway|something went wrong|access denied|too many requests|application error/im;
export const SIGN_IN = /\b(sign|log)[ -]?(in|on)\b/i;
export const SIGN_OUT = /\b(sign|log)[ -]?(out|off)\b/i;
const MUST_SIGN_IN =
  /(sign|log) ?in to (continue|view|see)|must be (signed|logged) in|session (has )?(expired|timed out)/i;
const LOGIN_ROUTE = /\/(log-?in|sign[-_]?in|sso|authorize)(\/|\.\w+$|$)/i;

const shown = (css: string | SelectorQuery): Element[] =>
  findAll(typeof css === 'string' ? { css } : css).filter(
    (element) => isRendered(element) && getComputedStyle(element).visibility === 'visible',
  );

export const busyElements = (): Element[] => shown('[aria-busy=true], [role=progressbar]:not([aria-valuenow])');

type Finding = [state: Readiness['state'], evidence: string | false | undefined];

function obstaclesOf(text: string): Finding[] {
  const [navigation] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  const status = navigation?.responseStatus ?? 0;
  const isShort = text.length < SHORT_PAGE_CHARS;
  const headings = [document.title, ...shown('h1').map((heading) => collapseSpaces(heading.textContent))].join('\n');
  const says = (pattern: RegExp, where = `${headings}\n${text}`): string | undefined => {
    const [words] = (isShort && pattern.exec(where)) || [];
    return words && `the page says ${JSON.stringify(words.trim())}`;
  };
  const fields = shown('input:not([type=search], [type=checkbox], [type=submit])');
  const passwords = fields.filter((field) => field.matches('[type=password]:not([autocomplete=new-password])'));
  const asksPassword = passwords.length === 1 && !SIGN_OUT.test(text) && (isShort || SIGN_IN.test(headings));
  const isLoginRoute = LOGIN_ROUTE.test(location.pathname) && (fields.length > 0 || SIGN_IN.test(text));
  const headline = text.length < 200 ? undefined : headings;
  const cause = loadError();
  return [
    ['login', !!cause && wantsCredentials(cause) && WANTS_CREDENTIALS],
    ['login', cause !== null && status === 401 && 'the status is 401'],
    ['error', cause !== null && `the browser could not load the page${cause && ` (${cause})`}`],
    ['challenge', shown('iframe').some(isCaptchaFrame) && 'a human check is shown in a frame'],
    ['challenge', says(HUMAN_CHECK_WORDS)],
    ['login', asksPassword && 'a password field is shown'],
    ['login', isLoginRoute && 'the address is a sign-in route'],
    ['login', cause === null && status === 401 && 'the status is 401'],
    ['login', says(MUST_SIGN_IN)],
    ['not-found', [404, 410].includes(status) && `the status is ${status}`],
    ['not-found', says(NOT_FOUND, headline)],
    ['error', status >= 400 && `the status is ${status}`],
    ['error', says(BROKEN, headline)],
  ];
}

/** Classifies a page by its content, not by site selectors. The first finding wins. `items` saves a second walk. */
export function readiness(expected: ReadinessCriteria, reveal = false, items?: Item[]): Readiness {
  const { selector, text: wantedText, url_prefix, empty_text } = expected;
  const text = items?.flatMap(({ name }) => name || []).join('\n') ?? renderedText(pageRoot());
  const has = (words: string): boolean => includesWords(text, words);
  const isElsewhere = !!url_prefix && !location.href.startsWith(url_prefix);
  const missing = [
    selector && shown({ ...expected, selector }).length === 0 && `nothing shown matches ${selector}`,
    wantedText && !has(wantedText) && `the page does not say ${JSON.stringify(wantedText)}`,
  ].filter((lack) => typeof lack === 'string');
  const isExpecting = !!(selector || wantedText);
  const other = otherDocument();
  const isBlank =
    !text && !other && shown('img, canvas, video, audio, iframe, frame, embed, object, input, svg').length === 0;
  const findings: Finding[] = [
    ['ready', isExpecting && missing.length === 0 && !isElsewhere && 'what was expected is shown'],
    ...obstaclesOf(text),
    ['loading', document.readyState !== 'complete' && `the document is ${document.readyState}`],
    [location.href === 'about:blank' ? 'loading' : 'login', isElsewhere && `the address is outside ${url_prefix}`],
    ['empty', !!empty_text && has(empty_text) && `the page says ${JSON.stringify(empty_text)}`],
    ...missing.map((lack): Finding => ['loading', lack]),
    ['loading', busyElements().length > 0 && text.length < SHORT_PAGE_CHARS && 'the page is marked busy'],
    ['loading', isBlank && location.href !== 'about:blank' && 'nothing is drawn yet'],
    ['ready', 'the document is complete'],
    ['ready', !!other && `it is a file of the type ${other.type}`],
  ];
  const [state] = findings.find(([, evidence]) => evidence)!;
  const redact = redactor(reveal);
  return {
    state,
    evidence: findings.flatMap(([found, evidence]) => (found === state && evidence ? [evidence] : [])),
    url: redact.url(location.href),
    title: redact(document.title),
  };
}
