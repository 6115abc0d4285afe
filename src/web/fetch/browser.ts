import { SurfError } from '../../base/errors.ts';
import type { Source } from '../../contract/web/fetch.ts';
import { resolveChecked } from '../http/guard.ts';
import { proseOfCalls } from './json-prose.ts';
import { maxBytesOf, requestOptionsOf, timeoutOf, type FetchOptions } from './options.ts';
import { readMarkdown, readReply } from './read-reply.ts';
import type { Reading } from './reading.ts';
import type { RenderOptions } from './render.ts';

const PERSON_TIMEOUT_MS = 300_000;
/** A drawn page with less text than this may have its content only in the JSON that it fetched. */
const THIN_PAGE_CHARS = 200;

/** The page as a browser draws it and, if that has next to nothing, the prose in the page's own JSON calls. */
export async function readInBrowser(
  url: URL,
  session: RenderOptions['session'],
  options: FetchOptions,
): Promise<Reading[]> {
  if (!options.render) throw new SurfError('browser_required', 'No browser is available here.');
  const guard = requestOptionsOf(options);
  // The browser has its own guard. This one spares starting it for an address that is refused.
  if (!guard.allowPrivate) await resolveChecked(url.hostname, guard);
  const { finalUrl, status, headers, html, jsonCalls, humanActed } = await options.render(url.href, {
    session,
    allowPrivate: guard.allowPrivate,
    timeoutMs: session === 'interactive' ? (options.timeout_ms ?? PERSON_TIMEOUT_MS) : timeoutOf(options),
    maxBytes: maxBytesOf(options, 'text/html'),
    signal: options.signal ?? new AbortController().signal,
  });
  const source: Source = humanActed ? 'human_resolved' : session === 'isolated' ? 'browser' : 'browser_user';
  const reply = {
    url: finalUrl,
    status: status ?? 200,
    headers: { ...headers, 'content-type': 'text/html; charset=utf-8' },
    body: Buffer.from(html),
  };
  const page = { ...(await readReply(source, url, reply, options)), status, humanActed };
  const shownChars = page.content?.text.length ?? 0;
  const isThin = (!page.error || page.error.code === 'no_content') && shownChars < THIN_PAGE_CHARS;
  const prose = isThin && !options.selector ? await proseOfCalls(jsonCalls, finalUrl) : '';
  if (prose.length < THIN_PAGE_CHARS) return [page];
  const markdown = [page.content?.title && `# ${page.content.title}`, !page.error && page.content?.text, prose];
  const calls = await readMarkdown('network_api', new URL(finalUrl), markdown.filter(Boolean).join('\n\n'), options);
  return [
    { ...page, obstacle: 'scripts', reason: 'It shows next to nothing, but its own JSON calls have text.' },
    { ...calls, humanActed },
  ];
}
