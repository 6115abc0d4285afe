import { misuse } from '../../base/errors.ts';
import { DEFAULT_FETCH_TIMEOUT_MS, MAX_DOCUMENT_BYTES, MAX_PAGE_BYTES } from '../../base/limits.ts';
import type { FetchFields } from '../../contract/web/fetch.ts';
import type { Guard } from '../http/guard.ts';
import type { Pacing } from '../http/pacing.ts';
import type { RequestOptions } from '../http/request.ts';
import type { Render, RenderOptions } from './render.ts';

/** The fields of `surf fetch`, each of which may be left out, and what its caller supplies. */
export interface FetchOptions extends FetchFields, Pick<Guard, 'lookup' | 'origins'> {
  signal?: AbortSignal;
  /** Without it, no browser is used. */
  render?: Render;
  /** The time, in Unix milliseconds, at which an address that is still unread fails. */
  deadline?: number;
  pacing?: Pacing;
  /** Told why a fetch is waiting, for a person to read. */
  onWait?: (note: string) => void;
}

export const timeoutOf = (options: FetchOptions): number => options.timeout_ms ?? DEFAULT_FETCH_TIMEOUT_MS;

export const maxBytesOf = (options: FetchOptions, contentType: string): number =>
  options.max_bytes ?? (/pdf|octet-stream/i.test(contentType) ? MAX_DOCUMENT_BYTES : MAX_PAGE_BYTES);

export const requestOptionsOf = (options: FetchOptions): RequestOptions => ({
  allowPrivate: options.allow_private ?? false,
  lookup: options.lookup,
  origins: options.origins,
  signal: options.signal,
  pacing: options.pacing,
  timeoutMs: timeoutOf(options),
  maxBytes: (contentType) => maxBytesOf(options, contentType),
});

/** Options for an address that a page supplied. The leave to be private holds only on the page's own host. */
export function suppliedBy(page: string, address: string, options: RequestOptions): RequestOptions {
  const isSameHost = URL.parse(address)?.hostname === new URL(page).hostname;
  return { ...options, allowPrivate: options.allowPrivate && isSameHost };
}

export interface BrowserPlan {
  mode: 'auto' | 'never' | 'required';
  /** The browsers to try, in order. */
  sessions: RenderOptions['session'][];
}

/** What the four flags about browsers add up to. Those that contradict each other are refused. */
export function browserPlanOf({ browser, no_browser, browser_session, identity }: FetchOptions): BrowserPlan {
  const isRequired = browser === 'required' || identity === 'chrome';
  const session = browser_session === 'existing' ? 'user' : (browser_session ?? 'isolated');
  if (browser === 'never' || no_browser || session === 'none') {
    if (isRequired || session === 'user' || session === 'interactive')
      throw misuse('fetch', 'One flag asks for a browser, and another forbids it.');
    return { mode: 'never', sessions: [] };
  }
  if (isRequired) return { mode: 'required', sessions: [session] };
  return { mode: 'auto', sessions: session === 'isolated' ? [session] : ['isolated', session] };
}
