import { fileURLToPath } from 'node:url';
import type { Frame } from 'playwright-core';
import { failureOf, SurfError } from '../../src/base/errors.ts';
import { CREDENTIALS_HINT, WANTS_CREDENTIALS, wantsCredentials } from '../../src/base/http-auth.ts';
import { MAX_FILE_BYTES } from '../../src/base/limits.ts';
import { redactTokens } from '../../src/base/secrets/redact.ts';
import type { OtherDocument } from '../../src/browser/injected/tools/read/document.ts';
import { includesWords } from '../../src/browser/injected/dom/text.ts';
import { networkOf } from '../../src/browser/sessions/inspect/network-log.ts';
import type { ReadOptions } from '../../src/contract/page/read.ts';
import type { Reading } from '../../src/contract/page/read-views.ts';
import type { Format } from '../../src/web/extract/content.ts';
import { readBytes } from './files.ts';
import type { PageCall } from './page-call.ts';
import { truncate } from './truncate.ts';

interface Extracted {
  title: string;
  content: string;
}

const PDF_HINT = 'See it with `surf screenshot`, or save it: surf page.fetch URL --out FILE';

/** Each frame's last PDF, so that paging through one, or waiting for its words, reads it once. */
const lastRead = new WeakMap<Frame, { key: string; extracted: Extracted }>();

/** Whether a frame's document is the answer to a posted form, so that its address alone may give another. */
async function wasPosted({ tab }: PageCall, frame: Frame): Promise<boolean> {
  const [address] = frame.url().split('#');
  const load = networkOf(tab).items.findLast(({ type, url }) => type === 'document' && url === address);
  if (load || frame.parentFrame()) return !!load && load.method !== 'GET';
  const { currentIndex, entries } = await tab.send('Page.getNavigationHistory');
  return entries[currentIndex]?.transitionType === 'form_submit';
}

/** The file that a frame shows. The browser's viewer does not give it out, so it comes from the cache or the site. */
async function bytesOf(call: PageCall, frame: Frame): Promise<Buffer> {
  const { tab, timeoutMs } = call;
  // The address is the browser's word. A page's own could name any file on this machine.
  const url = Object.assign(new URL(frame.url()), { username: '', password: '' });
  if (url.protocol === 'file:') return readBytes(fileURLToPath(url));
  if (await wasPosted(call, frame))
    throw new SurfError('fetch_failed', 'It is the answer to a form, which would have to be sent again.');
  const asked = { url: url.href, headers: [], csrf: false, timeoutMs, maxBytes: MAX_FILE_BYTES };
  const { base64, status, type } = await tab.script(frame, 'fetchAsPage', { ...asked, cache: 'force-cache' });
  if (status >= 400 || type.startsWith('text/html'))
    throw new SurfError('fetch_failed', `The site does not give it a second time (status ${status}).`);
  return Buffer.from(base64, 'base64');
}

async function readPdf(call: PageCall, frame: Frame, { loadedAt }: OtherDocument, format: Format) {
  const key = `${loadedAt} ${format}`;
  const last = lastRead.get(frame);
  if (last?.key === key) return last.extracted;
  try {
    const { extractPdf } = await import('../../src/web/extract/pdf.ts');
    const body = new Uint8Array(await bytesOf(call, frame));
    const { title, content, warnings } = await extractPdf(body, { url: frame.url(), format });
    for (const warning of warnings) call.warn(warning);
    lastRead.set(frame, { key, extracted: { title, content } });
    return { title, content };
  } catch (error) {
    const { code, message } = failureOf(error);
    if (code === 'internal') throw error;
    throw new SurfError('content_unreadable', `This is a PDF, whose text cannot be read. ${message}`, {
      hint: PDF_HINT,
    });
  }
}

/** The text of the PDF that a frame shows. Undefined if it shows none. */
export async function pdfIn(
  call: PageCall,
  frame: Frame,
  { reveal, format = 'text' }: { reveal: boolean; format?: Format },
): Promise<Extracted | undefined> {
  const shown = await call.tab.script(frame, 'otherDocument');
  if (shown?.kind !== 'pdf') return undefined;
  const { title, content } = await readPdf(call, frame, shown, format);
  return reveal ? { title, content } : { title: redactTokens(title), content: redactTokens(content) };
}

/** Why a frame has no text, and what to do, if it shows an image, a sound, a video or a prompt for a password. */
async function whyNoText({ tab }: PageCall, frame: Frame): Promise<string | undefined> {
  if (wantsCredentials((await tab.script(frame, 'loadError')) ?? ''))
    return `The page did not load: ${WANTS_CREDENTIALS}. ${CREDENTIALS_HINT}`;
  const shown = await tab.script(frame, 'otherDocument');
  if (!shown || shown.kind === 'pdf') return undefined;
  const how = shown.kind === 'image' ? 'See it with: surf screenshot' : 'Save it with: surf page.fetch URL --out FILE';
  return `This is a file of the type ${shown.type}, which has no text. ${how}`;
}

/** The text of a frame whose document has none: its PDF's, or else nothing, with a warning that says why. */
export async function fileText(call: PageCall, frame: Frame, reveal: boolean): Promise<string> {
  const pdf = await pdfIn(call, frame, { reveal });
  if (pdf) return pdf.content;
  const why = await whyNoText(call, frame);
  if (why) call.warn(why);
  else if (frame.childFrames().length > 0) call.warn('Any text is in frames. For their refs: surf read');
  return '';
}

/** What `read` shows of a file that is no page: a PDF's lines as the tree's text, or why there is none. */
export async function fileReading(
  call: PageCall,
  frame: Frame,
  { reveal, offset, max_nodes = Infinity, max_bytes }: ReadOptions,
): Promise<Partial<Reading> | undefined> {
  const pdf = await pdfIn(call, frame, { reveal });
  if (!pdf) {
    const why = await whyNoText(call, frame);
    return why ? { text: why, total_lines: 1, next_offset: null } : undefined;
  }
  const paragraphs = pdf.content.split('\n').filter((line) => line.trim());
  const lines = ['This is a PDF. Its text:', ...paragraphs.map((line) => `text ${JSON.stringify(line)}`)];
  const printed: string[] = [];
  let bytes = 0;
  for (const line of lines.slice(offset, offset + max_nodes)) {
    if ((bytes += Buffer.byteLength(line) + 1) > max_bytes && printed.length > 0) break;
    printed.push(truncate(line, { max_bytes }).text);
  }
  const next = offset + printed.length;
  return { text: printed.join('\n'), total_lines: lines.length, next_offset: next < lines.length ? next : null };
}

/** Whether the chosen frame shows a PDF that has these words. */
export const pdfSays = async (call: PageCall, words: string): Promise<boolean> =>
  includesWords((await pdfIn(call, call.frame, { reveal: true }))?.content ?? '', words);
