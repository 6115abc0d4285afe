import { failureOf, SurfError } from '../../base/errors.ts';
import { parseJson } from '../../base/json-lines.ts';
import type { Plan, Results } from '../../contract/web/search-views.ts';
import { request, type Reply } from '../http/request.ts';
import { normalizeResults } from './results.ts';

const TIMEOUT_MS = 30_000;
const MAX_BYTES = 8 * 2 ** 20;
const LIMITER_HINT = 'Let this machine past its limiter (`pass_ip` in limiter.toml), or turn `server.limiter` off.';

interface SearxngReply {
  results: unknown[];
  /** Each engine that failed, with the reason. */
  unresponsive_engines?: unknown[];
}

function searchUrl(instance: string, query: string): URL {
  const url = new URL(instance);
  url.pathname = `${url.pathname.replace(/\/(search\/?)?$/, '')}/search`;
  // With `!!`, SearXNG redirects to another engine's page.
  url.searchParams.set('q', query.replaceAll(/(?<!\S)!!\S*/g, '').trim());
  url.searchParams.set('format', 'json');
  return url;
}

function refusalOf({ status, headers }: Reply, host: string): SurfError {
  const refusal = (why: string, hint?: string): SurfError =>
    new SurfError('search_failed', `SearXNG at ${host} ${why}.`, { hint, details: { status } });
  if (status === 403)
    return refusal(
      'refuses to answer in JSON (403)',
      'Add `json` to `search.formats` in its settings.yml, and restart it.',
    );
  if (headers.location && status >= 300 && status < 400)
    return refusal(`redirects to ${headers.location.split('?')[0]}`, 'Set SURF_SEARXNG_URL to its final address.');
  return refusal(status === 200 ? 'did not answer with its JSON' : `answered ${status}`);
}

async function searchOnce(instance: string, query: string, signal?: AbortSignal): Promise<SearxngReply> {
  const url = searchUrl(instance, query);
  // The user has named this address, so it may be private. What it redirects to, the user has not named.
  const limits = { allowPrivate: true, followsRedirects: false, maxBytes: MAX_BYTES, timeoutMs: TIMEOUT_MS };
  const reply = await request(url.href, { ...limits, accept: 'application/json', signal }).catch((error: unknown) => {
    signal?.throwIfAborted();
    const { code, message } = failureOf(error);
    const hint = code.includes('rate_limited') ? LIMITER_HINT : undefined;
    throw new SurfError('search_failed', `SearXNG gave no results: ${message}`, { hint, cause: error });
  });
  const parsed = reply.status === 200 ? (parseJson(reply.body.toString()) as SearxngReply | undefined) : undefined;
  if (!Array.isArray(parsed?.results)) throw refusalOf(reply, url.host);
  // It answers 200 even when every engine has failed.
  if (parsed.results.length === 0 && parsed.unresponsive_engines?.length)
    throw new SurfError(
      'search_failed',
      `SearXNG's engines failed: ${JSON.stringify(parsed.unresponsive_engines).slice(0, 300)}`,
    );
  return parsed;
}

/** Asks a SearXNG instance the plan's queries in turn, until it has given `wanted` results. */
export async function searchSearxng(
  instance: string,
  plan: Plan,
  wanted: number,
  signal?: AbortSignal,
): Promise<Results> {
  const rows: unknown[] = [];
  const results = (): Results => normalizeResults(rows, 'SearXNG', { backend: 'searxng', query: plan.problem });
  for (const { query } of plan.atomicQueries) {
    try {
      rows.push(...(await searchOnce(instance, query, signal)).results);
    } catch (error) {
      if (rows.length === 0 || signal?.aborted) throw error;
      break;
    }
    if (results().results.length >= wanted) break;
  }
  return results();
}
