import { failureOf } from '../../base/errors.ts';
import type { Source } from '../../contract/web/fetch.ts';
import { extract } from '../extract/index.ts';
import type { Reply } from '../http/request.ts';
import { judge } from './judge.ts';
import type { FetchOptions } from './options.ts';
import { hasScripts } from './page-signs.ts';
import { failedReading, type Reading } from './reading.ts';

/** The Markdown that a `Link` header offers. */
function markdownLinkOf({ url, headers }: Reply): string | null {
  const [, address] = /<([^<>]*)>(?=[^<]*\balternate\b)[^<]*\btext\/markdown/i.exec(headers.link ?? '') ?? [];
  return (address && URL.parse(address, url)?.href) || null;
}

/** Extracts a reply's content, and judges it. */
export async function readReply(source: Source, wanted: URL, reply: Reply, options: FetchOptions): Promise<Reading> {
  const { url, status, headers, body } = reply;
  const { format = 'markdown', selector } = options;
  const given = { url, format, contentType: headers['content-type'] || null };
  const read = async (part?: string): Promise<Reading> => {
    const content = await extract(body, { ...given, selector: part }).catch((error: unknown) => {
      if (status < 300) throw error;
      return undefined;
    });
    if (content?.kind === 'page') content.metadata.markdownUrl ??= markdownLinkOf(reply);
    // The signs that are looked for in markup are ASCII, whatever the page's character set.
    const markup = content?.kind === 'page' || status >= 300 ? body.toString() : '';
    return judge({ source, wanted: wanted.href, url, status, headers, markup, content, isSelection: !!part });
  };
  if (!selector || status >= 300) return read();
  // A wall or an empty shell is the better reason why a selector finds nothing.
  return read(selector).catch(async (error: unknown) => {
    const whole = await read();
    if (whole.error) return whole;
    const mayBeDrawn = failureOf(error).code === 'selector_unmatched' && hasScripts(whole.markup ?? '');
    return { ...failedReading(source, url, error), status, obstacle: mayBeDrawn ? 'scripts' : 'limit' };
  });
}

/** The reading of Markdown that we wrote from a site's data. */
export function readMarkdown(source: Source, url: URL, markdown: string, options: FetchOptions): Promise<Reading> {
  const headers = { 'content-type': 'text/markdown; charset=utf-8' };
  const reply = { url: url.href, status: 200, headers, body: Buffer.from(markdown) };
  return readReply(source, url, reply, { format: options.format });
}
