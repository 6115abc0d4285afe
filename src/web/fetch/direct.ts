import { failureOf, SurfError } from '../../base/errors.ts';
import { request, type Reply, type RequestOptions } from '../http/request.ts';
import { maxBytesOf, requestOptionsOf, suppliedBy, type FetchOptions } from './options.ts';
import { refreshTarget } from './page-signs.ts';
import { readReply } from './read-reply.ts';
import type { Reading } from './reading.ts';

const ACCEPT_HTML = 'text/html,application/xhtml+xml;q=0.9,*/*;q=0.8';
const ACCEPT_MARKDOWN = 'text/markdown,text/html;q=0.9,application/xhtml+xml;q=0.9,*/*;q=0.8';
const MAX_REFRESHES = 3;
/** A page with more text than this is content, even if it also moves on. */
const MAX_REFRESH_NOTICE_CHARS = 500;

const wantsMarkdown = ({ format, selector, public_endpoints }: FetchOptions): boolean =>
  format !== 'html' && !selector && public_endpoints !== false;

function pageOptionsOf(options: FetchOptions): RequestOptions {
  const maxBytes = (contentType: string): number => {
    // Servers also give these types to source files, such as `video/mp2t` to `.ts`.
    if (!/^(audio|video)\/(?!mp2t)/i.test(contentType)) return maxBytesOf(options, contentType);
    throw new SurfError('unsupported_content', `The address holds ${contentType}, which has no text.`, {
      hint: 'Give the address of the page that shows it.',
    });
  };
  return { ...requestOptionsOf(options), maxBytes, accept: wantsMarkdown(options) ? ACCEPT_MARKDOWN : ACCEPT_HTML };
}

async function requestPage(address: string, options: RequestOptions): Promise<Reply> {
  const reply = await request(address, options);
  const dislikesMarkdown = reply.status === 406 && options.accept === ACCEPT_MARKDOWN;
  return dislikesMarkdown ? request(address, { ...options, accept: ACCEPT_HTML }) : reply;
}

/** The page itself, after any redirects by `<meta http-equiv="refresh">`. */
export async function readDirectly(url: URL, options: FetchOptions): Promise<Reading> {
  let limits = pageOptionsOf(options);
  let reply = await requestPage(url.href, limits);
  for (let refreshes = 0; ; refreshes++) {
    const reading = await readReply('fetch', url, reply, options);
    const isNotice = reply.status === 200 && (reading.content?.text.length ?? 0) < MAX_REFRESH_NOTICE_CHARS;
    const target =
      isNotice && reading.verdict !== 'challenge' && refreshTarget(reading.markup ?? '', reply.headers.refresh);
    const next = target ? URL.parse(target, reply.url)?.href : undefined;
    if (!next || next.split('#')[0] === reply.url.split('#')[0]) return reading;
    if (refreshes === MAX_REFRESHES)
      throw new SurfError('too_many_redirects', `${url.host} refreshed to another page over ${MAX_REFRESHES} times.`);
    limits = suppliedBy(reply.url, next, limits);
    reply = await requestPage(next, limits).catch((error: unknown) => {
      const { code, message } = failureOf(error);
      if (code !== 'private_network') throw error;
      throw new SurfError(code, `The page's redirect was refused: ${message}`, {
        hint: 'If you mean to read that address, give it yourself, with --allow-private.',
      });
    });
  }
}

/** The address of the Markdown that a page offers of itself. `llms.txt` describes the site, and not the page. */
export function offeredMarkdown({ content, status }: Reading, options: FetchOptions): string | undefined {
  const address = status === 200 && wantsMarkdown(options) && content?.metadata.markdownUrl;
  return address && !/\/llms(-full)?\.txt$/.test(address) ? address : undefined;
}

export async function readOffered(page: Reading, address: string, options: FetchOptions): Promise<Reading> {
  const limits = { ...suppliedBy(page.url, address, requestOptionsOf(options)), accept: 'text/markdown,*/*;q=0.1' };
  const reply = await request(address, limits);
  const reading = await readReply('public_endpoint', new URL(page.url), reply, options);
  if (reading.error) return reading;
  const [own, offered] = [page.content!, reading.content!];
  if (offered.kind !== 'text' || offered.text.length < own.text.length / 2)
    throw new SurfError('no_content', 'What the page offers as its Markdown is something else, or only a part.');
  const content = { ...offered, title: own.title || offered.title, metadata: own.metadata };
  return { ...reading, content, reason: 'It is the Markdown that the page offers.' };
}
