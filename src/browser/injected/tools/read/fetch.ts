import { base64Of } from '../../dom/base64.ts';
import { PageToolError } from '../error.ts';

interface FetchOptions {
  url: string;
  headers: [string, string][];
  csrf: boolean;
  timeoutMs: number;
  maxBytes: number;
  cache?: RequestCache;
}

/** Fetches a URL as the page would: with its cookies, and subject to its CORS and CSP rules. */
export async function fetchAsPage({ url, headers, csrf, timeoutMs, maxBytes, cache }: FetchOptions) {
  if (csrf && new URL(url, location.href).origin !== location.origin)
    throw new PageToolError('bad_usage', "--csrf sends the page's session only to the page's own origin.");
  const session = /(?:^|; )JSESSIONID="?([^;"]+)/.exec(csrf ? document.cookie : '')?.[1];
  if (csrf && !session) throw new PageToolError('fetch_failed', 'The page has no JSESSIONID cookie that it can read.');
  const sent = session ? [...headers, ['csrf-token', session] as [string, string]] : headers;
  try {
    const response = await fetch(url, { headers: sent, cache, signal: AbortSignal.timeout(timeoutMs) });
    const chunks: BlobPart[] = [];
    let size = 0;
    for await (const chunk of response.body ?? []) {
      chunks.push(chunk);
      if ((size += chunk.length) > maxBytes)
        throw new PageToolError('fetch_failed', `The body is larger than the limit of ${maxBytes / 2 ** 20} MB.`);
    }
    const type = response.headers.get('content-type') ?? '';
    return { url: response.url, status: response.status, type, base64: await base64Of(new Blob(chunks)) };
  } catch (error) {
    if (error instanceof PageToolError) throw error;
    const { message } = error as Error;
    throw new PageToolError('fetch_failed', `The page at ${location.origin} could not fetch it: ${message}.`);
  }
}
