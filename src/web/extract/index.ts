import { MIMEType } from 'node:util';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { getEncoding } from 'encoding-sniffer/sniffer';
import { SurfError } from '../../base/errors.ts';
import type { Content, ExtractOptions } from './content.ts';
import { plainContent } from './plain.ts';

type Kind = 'HTML' | 'Markdown' | 'XML' | 'JSON' | 'text' | 'PDF';

/** Types that say nothing about the content. */
const UNKNOWN = /^(?:\*\/\*|unknown\/unknown|(?:application|binary)\/(?:octet-stream|unknown|(?:x-|force-)?download))$/;
const TEXTUAL =
  /^text\/|^message\/|[/+-](?:javascript|ecmascript|yaml|toml|sh|sql|tex|ndjson|jsonl|csv|graphql|subrip)$/;
const HTML_START =
  /^\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|!--|(?:html|head|body|script|meta|title|div|h1|p|table)[\s>])/i;
const FEED_START = /<(?:rss|(?:\w+:)?feed|rdf:RDF)[\s>]|jsonfeed\.org\\?\/version/;

function mimeTypeOf(contentType: string | null): MIMEType {
  try {
    return new MIMEType(contentType?.split(',', 1)[0] ?? '');
  } catch {
    return new MIMEType('unknown/unknown');
  }
}

/** What the content is, by its declared type, or by its start where that says nothing. Undefined if it is not text. */
function kindOf(type: string, start: string, url: string): Kind | undefined {
  if (/^\s*%PDF-/.test(start)) return 'PDF';
  if (type.endsWith('pdf')) return HTML_START.test(start) ? 'HTML' : 'PDF';
  if (start.includes('\0') && !(type.includes('html') && /^\s*</.test(start))) return undefined;
  if (/html(?:\+xml)?$/.test(type)) return /^\s*(?:<\?xml[^>]*>\s*)?<(?:rss|feed)\s/.test(start) ? 'XML' : 'HTML';
  if (type.endsWith('markdown')) return 'Markdown';
  if (/[/+]json$/.test(type)) return 'JSON';
  const isUnknown = UNKNOWN.test(type);
  if (/[/+]xml$/.test(type)) return /<html[\s>]/.test(start) && !FEED_START.test(start) ? 'HTML' : 'XML';
  if (isUnknown && HTML_START.test(start)) return 'HTML';
  if (!isUnknown && !TEXTUAL.test(type)) return undefined;
  if (/\.(?:mdx?|markdown)$/i.test(URL.parse(url)?.pathname ?? '')) return 'Markdown';
  return /^\s*<(?:\?xml|rss|feed)\s/.test(start) ? 'XML' : 'text';
}

async function extractText(kind: Kind, text: string, options: ExtractOptions): Promise<Content> {
  if (kind === 'HTML') return (await import('./page.ts')).extractPage(text, options);
  if (kind === 'Markdown') return (await import('./markdown-file.ts')).extractMarkdown(text, options);
  const plain = plainContent(kind === 'JSON' ? 'json' : 'text', text, options.format);
  if (kind === 'text' || !FEED_START.test(text.slice(0, 2048))) return plain;
  const feed = (await import('./feed.ts')).extractFeed(text, options);
  return feed ?? { ...plain, warnings: ['It could not be read as a feed, and is given as it is.'] };
}

/** The content of a response of any type that holds text. Each type's libraries are loaded when it is first met. */
export async function extract(
  body: Uint8Array,
  options: ExtractOptions & { contentType: string | null },
): Promise<Content> {
  const { essence, params } = mimeTypeOf(options.contentType);
  const encoding = getEncoding(body, {
    transportLayerEncodingLabel: params.get('charset') ?? undefined,
    defaultEncoding: 'UTF-8',
    // Only markup can name its own encoding. In other text, just the byte order mark is looked for.
    maxBytes: /html|xml/.test(essence) || UNKNOWN.test(essence) ? 16_384 : 3,
  });
  const kind = kindOf(essence, legacyHookDecode(body.subarray(0, 1024), encoding), options.url);
  if (!kind) {
    const named = UNKNOWN.test(essence) || TEXTUAL.test(essence) ? await binaryType(body) : essence;
    throw new SurfError('unsupported_content', `The content is ${named}, which has no text that surf can read.`, {
      details: { type: named },
    });
  }
  if (kind !== 'HTML' && options.selector !== undefined)
    throw new SurfError('selector_unmatched', `A selector needs an HTML page, and the content is ${kind}.`, {
      hint: 'Leave out --selector.',
    });
  if (kind === 'PDF') return (await import('./pdf.ts')).extractPdf(body, options);

  const content = await extractText(kind, legacyHookDecode(body, encoding), options);
  if (content.text.includes('\uFFFD'))
    content.warnings.push(`Some characters are not valid ${encoding}, and show as \uFFFD.`);
  return content;
}

async function binaryType(body: Uint8Array): Promise<string> {
  const { fileTypeFromBuffer } = await import('file-type');
  return (await fileTypeFromBuffer(body).catch(() => undefined))?.mime ?? 'binary data';
}
