import { SurfError } from '../../base/errors.ts';
import { assertOriginAllowed } from '../../base/policy-errors.ts';
import type { Attempt, Fetched as FetchedView } from '../../contract/web/fetch.ts';
import { withoutCredentials } from '../http/guard.ts';
import { Pacing } from '../http/pacing.ts';
import { typedUrl } from '../http/typed-url.ts';
import { noMetadata, type Content } from '../extract/content.ts';
import { plainContent } from '../extract/plain.ts';
import { Ladder } from './ladder.ts';
import { browserPlanOf, type FetchOptions } from './options.ts';
import { failedReading, type Reading } from './reading.ts';

export type { FetchOptions };
/** The output of `surf fetch`, and the whole page as plain text, which `query` does not shorten. */
export type Fetched = FetchedView & { text: string };
export type OnProgress = (progress: { done: number; total: number; page: Fetched }) => void;

const AT_ONCE = { addresses: 16, perHost: 4, browsers: 2 };

function attemptOf({ source, verdict, url, status, score, reason, evidence, waf, at }: Ladder['attempts'][0]): Attempt {
  return { source, verdict, url, status, score, reason, evidence, ...(waf && { waf }), at };
}

async function contentFor({ content, text }: Content, { query, format }: FetchOptions): Promise<string> {
  if (!query) return content;
  const { bestPassages } = await import('../extract/passages.ts');
  if (format !== 'html') return bestPassages(content, query);
  const passages = bestPassages(text, query);
  return passages && plainContent('text', passages, format).content;
}

const outOfTime = (): SurfError =>
  new SurfError('fetch_timeout', "The call's time ran out before this address was read.", {
    hint: 'Fetch it again, by itself.',
  });

const pacingFor = ({ pacing, onWait }: FetchOptions): Pacing =>
  pacing ?? new Pacing((host, waitMs) => onWait?.(`${host} answered 429. Waiting ${Math.ceil(waitMs / 1000)} s.`));

/**
 * Reads one address by the cheapest rung that gives the whole page. A page that cannot be had is `ok: false`, with an
 * `error`. It throws only for options that contradict each other, and when the signal aborts.
 */
export async function fetchPage(address: string, options: FetchOptions = {}): Promise<Fetched> {
  const plan = browserPlanOf(options);
  const url = withoutCredentials(address);
  const timeUp = options.deadline
    ? AbortSignal.timeout(Math.max(0, Math.ceil(options.deadline - Date.now())))
    : undefined;
  const signal = timeUp ? AbortSignal.any([timeUp, ...(options.signal ? [options.signal] : [])]) : options.signal;
  let ladder: Ladder | undefined;
  let reading: Reading;
  try {
    // Another rung would fetch the same page from another origin, such as the site's API or an archive.
    assertOriginAllowed(options.origins, typedUrl(address).href);
    ladder = new Ladder(typedUrl(address), { ...options, signal, pacing: pacingFor(options) }, plan);
    reading = await ladder.climb();
  } catch (error) {
    options.signal?.throwIfAborted();
    reading =
      ladder && timeUp?.aborted ? failedReading('fetch', url, outOfTime()) : failedReading('validation', url, error);
  }
  const { verdict, source, status, score, reason, evidence, waf, error, obstacle } = reading;
  const { attempts = [], warnings = [], sessionsUsed = [] } = ladder ?? {};
  // A wall's or an error's own words are not the page's content.
  const page = error ? undefined : reading.content;
  const content = page ? await contentFor(page, options) : '';
  return {
    ok: !error,
    verdict,
    source,
    url,
    finalUrl: reading.url,
    status,
    score,
    ...(waf && { waf }),
    browserMode: plan.mode,
    browserSession: options.browser_session ?? plan.sessions.at(-1) ?? 'none',
    identity: options.identity ?? 'auto',
    chromeUsed: sessionsUsed.length > 0,
    chromeRequired: plan.mode === 'required' || verdict === 'browser_required' || (!error && sessionsUsed.length > 0),
    kind: page?.kind ?? null,
    title: reading.content?.title ?? '',
    content,
    text: page?.text ?? '',
    summary: `${source}: ${reason}`,
    attempts: options.trace ? attempts.map(attemptOf) : [],
    safetyFlags: [
      ...(sessionsUsed.some((session) => session !== 'isolated') ? ['user_session_used' as const] : []),
      ...(attempts.some(({ humanActed }) => humanActed) ? ['human_action_taken' as const] : []),
    ],
    evidence,
    warnings: [
      ...(page?.warnings ?? []),
      ...(page && obstacle ? [reason] : []),
      ...(page && !content ? ['No passage matches the query.'] : []),
      ...warnings,
    ],
    metadata: page?.metadata ?? noMetadata(),
    headings: page?.headings ?? [],
    tables: page?.tables ?? [],
    links: page?.links ?? [],
    contentBytes: Buffer.byteLength(content),
    contentLimitBytes: null,
    contentTruncated: false,
    ...(error && { error }),
  };
}

function hostOf(address: string): string {
  try {
    return typedUrl(address).host;
  } catch {
    return '';
  }
}

/** Reads addresses side by side, a few at a time for each host. The results are in the order given. */
export async function fetchPages(
  urls: string[],
  options: FetchOptions = {},
  onProgress?: OnProgress,
): Promise<Fetched[]> {
  browserPlanOf(options);
  const { default: pLimit } = await import('p-limit');
  const [overall, browsers] = [pLimit(AT_ONCE.addresses), pLimit(AT_ONCE.browsers)];
  const person = pLimit(1);
  const hosts = new Map(urls.map((url) => [hostOf(url), pLimit(AT_ONCE.perHost)]));
  const { render } = options;
  const shared: FetchOptions = {
    ...options,
    pacing: pacingFor(options),
    render: render && ((url, how) => (how.session === 'interactive' ? person : browsers)(render, url, how)),
  };
  let done = 0;
  return Promise.all(
    urls.map(async (url) => {
      const page = await hosts.get(hostOf(url))!(() => overall(fetchPage, url, shared));
      onProgress?.({ done: ++done, total: urls.length, page });
      return page;
    }),
  );
}
