import { failure, type Failure } from '../../base/errors.ts';
import { fetcherFor } from '../../client/web.ts';
import type { OutputOf } from '../../contract/index.ts';
import type { Fetched, FetchFields } from '../../contract/web/fetch.ts';
import type { ProgressNote } from '../../contract/web/progress.ts';
import type { LocalCall } from '../handler.ts';

export type FetchInput = FetchFields & { url: string[]; content_limit?: number };

/** A page as the command gives it, with its content cut to whole characters within `limit` bytes, unless that is 0. */
function viewOf(fetched: Fetched & { text: string }, limit: number): Fetched {
  const { text: _text, ...page } = fetched;
  if (!limit) return page;
  if (page.contentBytes <= limit) return { ...page, contentLimitBytes: limit };
  const { read } = new TextEncoder().encodeInto(page.content, new Uint8Array(limit));
  return { ...page, content: page.content.slice(0, read), contentLimitBytes: limit, contentTruncated: true };
}

/** Several addresses fail as a whole only if none was read, so that one failure does not lose the others. */
export async function fetchAddresses(
  { url: urls, content_limit = 0, ...fields }: FetchInput,
  call: LocalCall<ProgressNote>,
): Promise<OutputOf<'fetch'> & { error?: Failure }> {
  const fetcher = fetcherFor(call);
  const options = { ...fields, onWait: (note: string) => call.update({ note }) };
  if (urls.length === 1) return viewOf(await fetcher.fetchPage(urls[0]!, options), content_limit);
  const pages = await fetcher.fetchPages(urls, options, ({ done, total, page }) =>
    call.update({ note: `${done}/${total} ${page.error?.code ?? 'ok'} ${page.url}`, isCount: true }),
  );
  const output = { ok: pages.every(({ ok }) => ok), results: pages.map((page) => viewOf(page, content_limit)) };
  if (pages.some(({ ok }) => ok)) return output;
  const { code, message, hint } = pages[0]!.error!;
  return { ...output, error: failure(code, `None of the ${urls.length} was read. The first: ${message}`, { hint }) };
}
