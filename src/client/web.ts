import { originRulesOf } from '../home/access/index.ts';
import { fetchPage, fetchPages, type FetchOptions } from '../web/fetch/index.ts';
import type { Client } from './index.ts';
import { withBrowsers } from './render.ts';

/** What fetching needs from whoever asks for it. */
export interface WebCaller {
  client: Client;
  signal?: AbortSignal;
}

export interface Fetcher {
  fetchPage: typeof fetchPage;
  fetchPages: typeof fetchPages;
}

/** Fetching for any caller: the command line, an MCP tool or a workflow step. It stops when the caller's signal aborts. */
export function fetcherFor({ client, signal }: WebCaller): Fetcher {
  const withSupplied = async <Result>(
    options: FetchOptions | undefined,
    use: (all: FetchOptions) => Promise<Result>,
  ) => {
    const origins = await originRulesOf(client.configuration);
    return withBrowsers(client, options?.profile, (render) => use({ signal, render, ...options, origins }));
  };
  return {
    fetchPage: (url, options) => withSupplied(options, (all) => fetchPage(url, all)),
    fetchPages: (urls, options, onProgress) => withSupplied(options, (all) => fetchPages(urls, all, onProgress)),
  };
}
