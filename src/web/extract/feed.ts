import { parseFeed, type AnyFeed } from 'feedsmith';
import { noMetadata, type Content, type ExtractOptions } from './content.ts';
import { describe, linksOf } from './describe.ts';
import { fragmentTree } from './fragment.ts';
import { simplify } from './simplify.ts';
import { withinLimits } from './time-limit.ts';
import { element, lineOf, textNode, type Node } from './tree.ts';

/** A feed or one of its items, whatever the format. */
interface Entry {
  title?: string;
  url?: string;
  date?: string;
  body?: Node;
  /** An attached file, such as a podcast's episode. */
  fileUrl?: string;
}

const fromHtml = (html: string | undefined) => (html ? fragmentTree(html) : undefined);
const fromText = (text: string | undefined) =>
  text
    ? element(
        'div',
        text.split(/\n\s*\n/).map((part) => element('p', [textNode(part)])),
      )
    : undefined;
const fromAtom = (text: { value?: string; type?: string } | undefined) =>
  text?.type?.includes('html') ? fromHtml(text.value) : fromText(text?.value);
const atomLine = (text: Parameters<typeof fromAtom>[0]) => lineOf(fromAtom(text) ?? textNode(''));
const atomLink = (links: { href?: string; rel?: string }[] | undefined, relation: string) =>
  links?.find(({ rel = 'alternate' }) => rel === relation)?.href;

/** The feed itself, and then its items. */
function entriesOf({ format, feed }: AnyFeed): Entry[] {
  if (format === 'atom')
    return [
      { title: atomLine(feed.title), body: fromAtom(feed.subtitle) },
      ...(feed.entries ?? []).map((entry) => ({
        title: atomLine(entry.title),
        url: atomLink(entry.links, 'alternate'),
        date: entry.published ?? entry.updated,
        body: fromAtom(entry.content) ?? fromAtom(entry.summary),
        fileUrl: atomLink(entry.links, 'enclosure'),
      })),
    ];
  if (format === 'json')
    return [
      { title: feed.title, body: fromText(feed.description) },
      ...(feed.items ?? []).map((item) => ({
        title: item.title,
        url: item.url ?? item.external_url,
        date: item.date_published ?? item.date_modified,
        body: fromHtml(item.content_html) ?? fromText(item.content_text ?? item.summary),
        fileUrl: item.attachments?.[0]?.url,
      })),
    ];
  return [
    { title: feed.title, body: fromHtml(feed.description) },
    ...(feed.items ?? []).map((item) => ({
      title: item.title,
      url: item.link ?? ('guid' in item && item.guid?.value?.startsWith('http') ? item.guid.value : undefined),
      date: ('pubDate' in item ? item.pubDate : undefined) ?? item.dc?.dates?.[0],
      body: fromHtml(item.content?.encoded ?? item.description),
      fileUrl: 'enclosures' in item ? item.enclosures?.[0]?.url : undefined,
    })),
  ];
}

function sectionOf({ title, url, date, body, fileUrl }: Entry, index: number): Node {
  const link = (text: string, href: string | undefined) => element('a', [textNode(text)], { href });
  return element('section', [
    element(index === 0 ? 'h1' : 'h2', [link(title || (url ?? ''), url)]),
    element('p', [textNode(date ?? '')]),
    body ?? textNode(''),
    element('p', fileUrl ? [link('Attachment', fileUrl)] : []),
  ]);
}

function parsed(source: string): AnyFeed | undefined {
  try {
    return parseFeed(source);
  } catch {
    return undefined;
  }
}

/** An RSS, Atom or JSON feed with all its items, or undefined if the source is not a well-formed one. */
export function extractFeed(source: string, { url, format }: ExtractOptions): Content | undefined {
  return withinLimits(() => {
    const feed = parsed(source);
    if (!feed) return undefined;
    const entries = entriesOf(feed);
    const { title = '', body } = entries[0]!;
    const tree = element('body', entries.map(sectionOf));
    const metadata = { ...noMetadata(), description: body ? lineOf(body) : null };
    return {
      kind: 'feed',
      title,
      ...describe(simplify(tree, url), format),
      metadata,
      links: linksOf(tree, url),
      warnings: [],
    };
  });
}
