import type { ErrorCode } from '../../base/error-codes.ts';
import { failure } from '../../base/errors.ts';
import { shellQuote } from '../../base/shell-quote.ts';
import type { Source, Verdict } from '../../contract/web/fetch.ts';
import type { Content } from '../extract/content.ts';
import { rateLimited, retryAfterMs } from '../http/pacing.ts';
import { botCheckOf, type Shown } from './bot-checks.ts';
import { isPaywall, isSignInWall, isTeaser, shellSign, statedStatus } from './page-signs.ts';
import { failedReading, type Obstacle, type Reading } from './reading.ts';

const STRONG_SCORE = 50;

const sourcePoints: Record<Source, number> = {
  public_endpoint: 20,
  network_api: 16,
  human_resolved: 14,
  fetch: 12,
  browser_user: 11,
  browser: 10,
  third_party_reader: 5,
  archive: 5,
  validation: 0,
};

/** What a rung got. */
export interface Answer {
  source: Source;
  /** The address that was wanted, which hints name. */
  wanted: string;
  url: string;
  status: number | null;
  headers?: Record<string, string>;
  /** Empty unless the answer is HTML. */
  markup?: string;
  content: Content | undefined;
  /** The content is a part that the caller selected, so its being short means nothing. */
  isSelection?: boolean;
}

/** Points for the text's length and density, the title, the metadata and the source, and what earned them. */
function scoreOf({ source, content, markup }: Answer): Pick<Reading, 'score' | 'evidence'> {
  if (!content?.text) return { score: 0, evidence: [] };
  const { text, title, metadata } = content;
  const facts = (['canonicalUrl', 'description', 'openGraph', 'jsonLd'] as const).filter(
    (name) => Object.keys(metadata[name] ?? '').length > 0,
  );
  const hasTitle = title.length >= 8;
  const density = Math.min(1, text.length / (markup || text).length);
  const points = Math.min(45, text.length / 80) + 20 * density + (hasTitle ? 8 : 0) + Math.min(15, 5 * facts.length);
  return {
    score: Math.round(points + sourcePoints[source]),
    evidence: [`${text.length} characters`, ...(hasTitle ? ['title'] : []), ...facts],
  };
}

interface Problem {
  verdict: Verdict;
  obstacle: Obstacle;
  code: ErrorCode;
  message: string;
  hint?: string;
  waf?: string;
}

function statusProblem(status: number, host: string, again: string): Problem {
  const blocked = (obstacle: Obstacle, code: ErrorCode, what: string, hint: string): Problem => ({
    verdict: 'blocked',
    obstacle,
    code,
    message: `${host} answered ${status}: ${what}.`,
    hint,
  });
  if (status === 404 || status === 410)
    return blocked('missing', 'page_not_found', 'there is no such page', 'Check the address, or add --allow-archive.');
  if (status === 403 || status === 406 || status > 599)
    return blocked('refusal', 'page_error', 'it refuses this request', `If you can open it: ${again} user`);
  if (status >= 500)
    return blocked('outage', 'page_error', 'the site has failed', 'Try again later, or add --allow-archive.');
  return blocked('outage', 'page_error', 'it did not give the page', 'Check the address.');
}

const hasRun = ({ source }: Answer): boolean => /^(browser|human)/.test(source);

function problemOf(answer: Answer, shown: Shown): Problem | undefined {
  const { host } = new URL(answer.url);
  const status = answer.status ?? 200;
  const again = `surf fetch ${shellQuote(answer.wanted)} --browser-session`;
  const isPage = !!shown.markup && !answer.isSelection && status < 300;
  const check = (isPage || status >= 400 || status === 202) && status !== 404 && botCheckOf(shown);
  if (check) {
    const message = `${host} shows a bot check${check.vendor ? ` (${check.vendor})` : ''}, which only a person may pass.`;
    const hint = `Pass it yourself: ${again} interactive`;
    return { verdict: 'challenge', obstacle: 'wall', code: 'page_challenge', message, hint, waf: check.waf };
  }
  const hint = `Read it in your own browser: ${again} user`;
  if (status === 402 || (isPage && isPaywall(shown)))
    return { verdict: 'paywall', obstacle: 'wall', code: 'paywall', message: `${host} asks for a subscription.`, hint };
  if (status === 401 || (isPage && isSignInWall(shown, answer.url, answer.wanted)))
    return {
      verdict: 'auth_required',
      obstacle: 'wall',
      code: 'page_login',
      message: `${host} asks for a login.`,
      hint,
    };
  if (status >= 300) return statusProblem(status, host, again);
  // A page that scripts draw may hold an error's words until they have run.
  const stated = isPage && (hasRun(answer) || !shellSign(shown)) && statedStatus(shown);
  return stated
    ? {
        ...statusProblem(stated, host, again),
        message: `${host} answered ${status}, but with an error page. To read that, add --selector body.`,
      }
    : undefined;
}

const SHELL: Problem = {
  verdict: 'browser_required',
  obstacle: 'scripts',
  code: 'browser_required',
  message: 'The page has no content until its scripts have run.',
};
const EMPTY: Problem = {
  verdict: 'blocked',
  obstacle: 'scripts',
  code: 'no_content',
  message: 'The page has no text.',
};

const TEASER =
  'The page is for subscribers, so this may be only its start. If you are one, add --browser-session user.';

/** Says whether an answer is the page that was wanted and, if not, what is in the way. */
export function judge(answer: Answer): Reading {
  const { source, url, status, headers = {}, markup = '', content } = answer;
  if (status === 429)
    return failedReading(source, url, rateLimited(new URL(url).host, retryAfterMs(headers['retry-after'])));
  const shown = { status, headers, markup, title: content?.title ?? '', text: content?.text.trim() ?? '' };
  const { score, evidence } = scoreOf(answer);
  const reading = { source, url, status, score, evidence, content, markup };
  const shell = answer.isSelection ? undefined : shellSign(shown);
  const problem =
    problemOf(answer, shown) ??
    (shell === 'surely' ? (hasRun(answer) ? EMPTY : SHELL) : undefined) ??
    (content?.content.trim()
      ? undefined
      : { ...EMPTY, obstacle: 'limit' as const, hint: content?.warnings.find((line) => line.includes('frames')) });
  if (problem) {
    const { verdict, obstacle, code, message, hint, waf } = problem;
    const error = failure(code, message, { hint, details: { status, ...(waf && { waf }) } });
    return { ...reading, score: Math.max(0, score - 35), verdict, obstacle, waf, reason: message, error };
  }
  if (shell && !hasRun(answer))
    return { ...reading, verdict: 'weak_ok', obstacle: 'scripts', reason: "The page's scripts may add more." };
  const hasLogins = source === 'browser_user' || source === 'human_resolved';
  if (markup && !answer.isSelection && !hasLogins && isTeaser(shown))
    return { ...reading, verdict: 'weak_ok', obstacle: 'wall', reason: TEASER };
  if (score >= STRONG_SCORE) return { ...reading, verdict: 'strong_ok', reason: 'It is the whole page.' };
  return { ...reading, verdict: 'weak_ok', reason: 'It is short, and nothing shows that there is more.' };
}
