import { isObject, type Json } from '../../machines/workflow/plan.ts';
import { SurfError } from '../base/errors.ts';
import { parseJson } from '../base/json-lines.ts';
import { isSecretField, REDACTED } from '../base/secrets/redact.ts';
import type { RecordedArguments, Values } from './arguments.ts';
import type { RecordedEvent, TracedRequest } from './recording.ts';
import { asLiteral, namesIn } from './templates.ts';

export interface RankedRequest extends TracedRequest {
  score: number;
  /** Whether it was sent with what was typed, or its reply has much of what the page then showed. */
  isRelevant: boolean;
}

/** The headers that the browser sets, which say nothing of the request and may hold an address. */
const BROWSER_HEADER =
  /^(:|sec-|accept-|if-|upgrade)|^(host|connection|content-length|origin|referer|user-agent|priority|pragma|cache-control|dnt)$/;
const ANALYTICS_HOST =
  /(^|\.)(google-analytics\.com|analytics\.google\.com|googletagmanager\.com|doubleclick\.net|segment\.(io|com)|mixpanel\.com|amplitude\.com|hotjar\.(com|io)|clarity\.ms|nr-data\.net|plausible\.io|ingest\.([a-z]+\.)?sentry\.io|browser-intake-datadoghq\.(com|eu)|cloudflareinsights\.com)$/;
const MIN_CLEAR_SCORE = 5;
const MIN_CLEAR_LEAD = 3;
const RELEVANT_SHARE = 0.3;
const SMALL_BYTES = 64;
const MAX_LISTED = 8;

const hostOf = (url: string): string => URL.parse(url)?.hostname ?? '';

export const isReadMethod = (method: string): boolean => /^(GET|HEAD|OPTIONS)$/i.test(method);

export const isTelemetry = ({ type, url }: Pick<TracedRequest, 'type' | 'url'>): boolean =>
  /^(ping|cspviolationreport)$/.test(type) || ANALYTICS_HOST.test(hostOf(url));

/** A request's own headers as templates. One that may hold a credential keeps only its name. */
export function tracedHeaders(headers: Record<string, string>, args: RecordedArguments): Record<string, string> {
  const isPlain = (name: string, value: string): boolean =>
    /^(accept|content-type|x-requested-with)$/.test(name) ||
    (!isSecretField(name) && /^[\w.-]{0,7}$|^[\d.-]{1,10}$/.test(value) && !args.isSensitive(value));
  const own = Object.entries(headers).filter(([name]) => !BROWSER_HEADER.test(name));
  return Object.fromEntries(own.map(([name, value]) => [name, isPlain(name, value) ? asLiteral(value) : REDACTED]));
}

/** A JSON or form body as a template. Null for any other, in which a credential could not be found. */
export function tracedBody(body: string, type: string, args: RecordedArguments, values: Values): string | null {
  function clean(value: Json, key: string): Json {
    if (value === null || typeof value === 'boolean') return value;
    if (isSecretField(key, typeof value === 'object' ? undefined : String(value))) return REDACTED;
    if (Array.isArray(value)) return value.map((item) => clean(item, key));
    if (isObject(value)) {
      const members = Object.entries(value).filter(([name]) => !args.isSensitive(name));
      return Object.fromEntries(members.map(([name, part]) => [name, clean(part, name)]));
    }
    if (args.isSensitive(String(value))) return REDACTED;
    return typeof value === 'string' ? args.text(value, values) : value;
  }
  const json = parseJson(body) as Json | undefined;
  if (typeof json === 'object') return JSON.stringify(clean(json, ''));
  return type.includes('x-www-form-urlencoded') ? args.form(body, values) : null;
}

export function hasList(value: unknown, depth = 4): boolean {
  if (typeof value !== 'object' || value === null || depth === 0) return false;
  if (Array.isArray(value) && value.filter(isObject).length >= 2) return true;
  return Object.values(value).some((part) => hasList(part, depth - 1));
}

export const isJson = ({ mime_type }: Pick<TracedRequest, 'mime_type'>): boolean => /json/.test(mime_type ?? '');

/** The requests that a read could repeat, the likeliest first. Of those to one address, the last stands for all. */
export function rankRequests(requests: TracedRequest[], events: RecordedEvent[]): RankedRequest[] {
  const shares = Object.assign({}, ...events.map((event) => event.type === 'shown' && event.shares)) as Record<
    string,
    number
  >;
  const typed = events.flatMap((event) =>
    event.type === 'step' && event.effect !== 'moves' ? namesIn(event.args) : [],
  );
  const pages = events.flatMap((event) =>
    event.type === 'step' && event.tool === 'go' ? (event.args.url as string) : [],
  );
  const sites = pages.map((url) => `.${hostOf(url).replace(/^www\./, '')}`);
  const reads = requests.filter(
    (request) => request.method === 'GET' && (request.status ?? 0) >= 200 && request.status! < 400,
  );
  const ranked = [...new Map(reads.map((request) => [request.url, request])).values()].map((request) => {
    const share = shares[request.id] ?? 0;
    const usesTyped = namesIn(request.url).some((name) => typed.includes(name));
    const signs: [holds: boolean, points: number][] = [
      [isJson(request), 4],
      [request.has_list, 3],
      [true, sites.some((site) => `.${hostOf(request.url)}`.endsWith(site)) ? 2 : -2],
      [usesTyped, 8],
      [share >= 0.1, 1],
      [share >= RELEVANT_SHARE, 2],
      [share >= 0.8, 2],
      [request.bytes < SMALL_BYTES && !usesTyped, -3],
      [request.status! >= 300 && request.status !== 304, -6],
      [isTelemetry(request), -10],
    ];
    const score = signs.reduce((sum, [holds, points]) => sum + (holds ? points : 0), 0);
    return { ...request, score, isRelevant: usesTyped || share >= RELEVANT_SHARE };
  });
  return ranked.toSorted((one, other) => other.score - one.score);
}

/** The first of the ranked requests, if it is the only one or well ahead. */
export function clearWinner([first, second]: RankedRequest[]): RankedRequest | undefined {
  const isAhead = first && second && first.score >= MIN_CLEAR_SCORE && first.score - second.score >= MIN_CLEAR_LEAD;
  return !second || isAhead ? first : undefined;
}

export const requestLines = (ranked: RankedRequest[]): string =>
  ranked
    .slice(0, MAX_LISTED)
    .map(({ id, method, url }) => `\n  ${id} ${method} ${url}`)
    .join('');

/** The request with this id, which must be one that only reads. */
export function readRequestNamed(id: string, requests: TracedRequest[], record: string): TracedRequest {
  const request = requests.find((one) => one.id === id || one.id === `req-${id}`);
  const hint = `See its requests: surf pb record status ${record}`;
  if (!request) throw new SurfError('unknown_request', `The recording has no request ${id}.`, { hint });
  if (!isReadMethod(request.method))
    throw new SurfError('not_a_read', `${request.id} is a ${request.method}, which may change something.`, { hint });
  return request;
}
