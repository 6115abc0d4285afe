import { fileURLToPath } from 'node:url';
import type { Frame } from 'playwright-core';
import { failureOf, SurfError } from '../../src/base/errors.ts';
import { MAX_FILE_BYTES } from '../../src/base/limits.ts';
import { redactTokens } from '../../src/base/secrets/redact.ts';
import type { OtherDocument } from '../../src/browser/injected/tools/read/document.ts';
import { includesWords } from '../../src/browser/injected/dom/text.ts';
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

/** The file that a frame shows. The browser's viewer does not give it out, so it comes from the cache or the site. */
async function bytesOf({ tab, timeoutMs }: PageCall, frame: Frame): Promise<Buffer> {
  // The address is the browser's word. A page's own could name any file on this machine.
  const url = Object.assign(new URL(frame.url()), { username: '', password: '' });
  if (url.protocol === 'file:') return readBytes(fileURLToPath(url));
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

function noteOn({ kind, type }: OtherDocument): string {
  const how = kind === 'image' ? 'See it with: surf screenshot' : 'Save it with: surf page.fetch URL --out FILE';
  return `This is a file of the type ${type}, which has no text. ${how}`;
}

/** Says what a frame shows, if that is an image, a sound or a video. */
export async function mediaNote({ tab }: PageCall, frame: Frame): Promise<string | undefined> {
  const shown = await tab.script(frame, 'otherDocument');
  return shown && shown.kind !== 'pdf' ? noteOn(shown) : undefined;
}

/** What `read` shows of a file that is no page: a PDF's lines as the tree's text, or what kind of file it is. */
export async function fileReading(
  call: PageCall,
  frame: Frame,
  { reveal, offset, max_nodes = Infinity, max_bytes }: ReadOptions,
): Promise<Partial<Reading> | undefined> {
  const shown = await call.tab.script(frame, 'otherDocument');
  if (!shown) return undefined;
  if (shown.kind !== 'pdf') return { text: noteOn(shown), total_lines: 1, next_offset: null };
  const { content } = (await pdfIn(call, frame, { reveal }))!;
  const paragraphs = content.split('\n').filter((line) => line.trim());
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
