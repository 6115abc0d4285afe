import { messageOf } from '../../base/errors.ts';
import type { CheckedClaim, CheckedSource, SourceCheck } from '../../contract/web/source-check.ts';
import { fetchPages, type Fetched, type FetchOptions } from '../fetch/index.ts';
import { citationsIn, type Answer, type CitedClaim } from './cited-claims.ts';
import type { IndexedPage } from './evidence.ts';
import { indexFetched, MAX_INDEXED_CHARS } from './fetched-page.ts';
import { judgeClaim } from './verdict.ts';
import { languageOf } from './words.ts';

export type CheckOptions = Pick<FetchOptions, 'origins' | 'allow_private' | 'signal' | 'lookup'> & {
  /** How long the whole check may fetch for. */
  limitMs?: number;
};
type Claim = CitedClaim & { language: string };
type Obstacle = Pick<CheckedSource, 'status' | 'reason' | 'message'>;

const MAX_SOURCES = 200;
const WORST_FIRST = ['dead', 'unsupported', 'unchecked', 'supported', 'live'] as const;

const reasonsByCode: Record<string, string> = {
  private_network: 'private',
  page_login: 'sign_in',
  paywall: 'paywall',
  page_challenge: 'bot_check',
  page_error: 'blocked',
  browser_required: 'needs_browser',
};

const unchecked = (reason: string, message: string): Obstacle => ({ status: 'unchecked', reason, message });

/** Fetches with no browser and no login. If it is stopped, it keeps the pages that it has. */
async function fetchAll(
  urls: string[],
  options: FetchOptions,
): Promise<{ pages: Map<string, Fetched>; stop?: string }> {
  const pages = new Map<string, Fetched>();
  try {
    await fetchPages(urls, { ...options, browser: 'never' }, ({ page }) => pages.set(page.url, page));
    return { pages };
  } catch (error) {
    return {
      pages: new Map(pages),
      stop: options.signal?.aborted ? 'The check was stopped, or ran out of time.' : messageOf(error),
    };
  }
}

/** Why a page's words cannot be checked, if they cannot. Only a site's own word, or a name that is gone, is dead. */
function obstacleOf({ error, url, finalUrl }: Fetched, isOnline: boolean): Obstacle | undefined {
  if (!error) {
    const isMoved = new URL(finalUrl).pathname === '/' && new URL(url).pathname.replace(/index\.\w+$/, '') !== '/';
    const isSameSite = new URL(finalUrl).host === new URL(url).host;
    return isMoved && isSameSite ? unchecked('moved', "It redirects to the site's front page.") : undefined;
  }
  const { code, message, details } = error;
  if (code === 'page_not_found') return { status: 'dead', reason: 'not_found', message };
  if (code !== 'host_not_found' || details.temporary) return unchecked(reasonsByCode[code] ?? code, message);
  if (isOnline) return { status: 'dead', reason: code, message };
  return unchecked(code, `${message} No other address answered either, so the network may be down.`);
}

/** Each readable page's claims, with their verdicts. */
function judgeAll(claims: Claim[], pages: Map<string, IndexedPage>): Map<string, CheckedClaim[]> {
  const byUrl = new Map<string, CheckedClaim[]>([...pages.keys()].map((url) => [url, []]));
  for (const { text, urls, language } of claims) {
    const verdicts = judgeClaim(
      text,
      language,
      urls.map((url) => pages.get(url) ?? null),
    );
    for (const [index, verdict] of verdicts?.entries() ?? [])
      if (verdict) byUrl.get(urls[index]!)!.push({ text, ...verdict });
  }
  return byUrl;
}

/** Whether more of the page may exist than was searched, so that what was not found proves nothing. */
const isPart = ({ verdict, warnings, text }: Fetched): boolean =>
  (verdict === 'weak_ok' && warnings.length > 0) || text.length > MAX_INDEXED_CHARS;

/** The claims' verdicts. Before a page is said to lack one, it is read again whole: tables and asides hold facts too. */
async function verdictsFor(
  claims: Claim[],
  pages: Fetched[],
  options: CheckOptions,
): Promise<Map<string, CheckedClaim[]>> {
  const indexed = new Map(pages.map((page) => [page.url, indexFetched(page)]));
  const verdicts = judgeAll(claims, indexed);
  const isFaulted = ({ url }: Fetched): boolean => verdicts.get(url)!.some(({ status }) => status === 'unsupported');
  const faulted = pages.filter(isFaulted);
  const again = faulted
    .filter(({ kind, source }) => kind === 'page' || source === 'public_endpoint')
    .map(({ url }) => url);
  const { pages: bodies } = await fetchAll(again, { ...options, selector: 'body' });
  for (const [url, body] of bodies) if (body.ok) indexed.set(url, indexFetched(body));
  const second = judgeAll(
    claims.filter(({ urls }) => urls.some((url) => bodies.has(url))),
    indexed,
  );
  for (const page of faulted) {
    const revised = verdicts.get(page.url)!.map((claim): CheckedClaim => {
      if (claim.status !== 'unsupported') return claim;
      const held = second.get(page.url)!.find(({ text, status }) => text === claim.text && status === 'supported');
      return held ?? (isPart(page) ? { ...claim, status: 'unchecked', reason: 'partly_read' } : claim);
    });
    verdicts.set(page.url, revised);
  }
  return verdicts;
}

/** Fetches each address that the answers cite, and says whether it holds the words that it is cited for. */
export async function checkSources(answers: Answer[], { limitMs, ...given }: CheckOptions = {}): Promise<SourceCheck> {
  const expiry = new AbortController();
  if (limitMs !== undefined) setTimeout(() => expiry.abort(), limitMs).unref();
  const options = { ...given, signal: given.signal ? AbortSignal.any([given.signal, expiry.signal]) : expiry.signal };
  const cited = answers.map(citationsIn);
  const urls = [...new Set(cited.flatMap((one) => one.urls))];
  const claims = cited.flatMap((one) => {
    const language = languageOf(one.claims.map(({ text }) => text).join('\n'));
    return one.claims.map((claim) => ({ ...claim, language }));
  });
  const { pages, stop } = await fetchAll(urls.slice(0, MAX_SOURCES), options);
  const isOnline = [...pages.values()].some(({ status }) => status !== null);
  const obstacles = new Map(
    urls.map((url) => {
      const page = pages.get(url);
      const limit = `Only the first ${MAX_SOURCES} addresses are fetched.`;
      return [url, page ? obstacleOf(page, isOnline) : unchecked('not_fetched', stop ?? limit)];
    }),
  );
  const readable = [...pages.values()].filter(({ url }) => !obstacles.get(url));
  const verdicts = await verdictsFor(claims, readable, options);

  const sources = urls.map((url): CheckedSource => {
    const obstacle = obstacles.get(url);
    if (obstacle) {
      const unread = { status: 'unchecked' as const, reason: obstacle.reason, missing: [], passage: null };
      return {
        url,
        ...obstacle,
        claims: claims.filter((one) => one.urls.includes(url)).map(({ text }) => ({ text, ...unread })),
      };
    }
    const own = verdicts.get(url)!;
    const [worst] = WORST_FIRST.flatMap((status) => own.filter((claim) => claim.status === status));
    return { url, status: worst?.status ?? 'live', reason: worst?.reason ?? null, message: null, claims: own };
  });
  const counts = WORST_FIRST.map((status) => [status, sources.filter((one) => one.status === status).length]);
  return { counts: Object.fromEntries(counts) as SourceCheck['counts'], sources };
}
