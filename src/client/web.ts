import { fetchPage, fetchPages, type FetchOptions } from '../web/fetch/index.ts';
import type { CallerContext } from './caller.ts';

export interface Fetcher {
  fetchPage: typeof fetchPage;
  fetchPages: typeof fetchPages;
}

/** Fetching for any caller: the command line, an MCP tool or a workflow step. It stops when the caller's signal aborts. */
export function fetcherFor({ signal }: Pick<CallerContext, 'client' | 'signal'>): Fetcher {
  const supplied: FetchOptions = { signal };
  return {
    fetchPage: (url, options) => fetchPage(url, { ...supplied, ...options }),
    fetchPages: (urls, options, onProgress) => fetchPages(urls, { ...supplied, ...options }, onProgress),
  };
}
