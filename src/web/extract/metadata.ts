import type { Document, Element } from 'domhandler';
import { html } from 'parse5';
import { noMetadata, type Metadata } from './content.ts';
import { elementsNamed, ownText } from './parse.ts';
import { absoluteUrl, oneLine } from './tree.ts';

/** What a page says about itself. `base` is the address that its links are relative to. */
export interface Head {
  base: string;
  title: string;
  metadata: Metadata;
}

const MAX_JSON_DEPTH = 50;

/** Writing JSON takes a stack frame a level, so a value that is too deep is left out. */
const isShallow = (value: unknown, depth = 0): boolean =>
  typeof value !== 'object' ||
  (depth < MAX_JSON_DEPTH && Object.values(value ?? {}).every((part) => isShallow(part, depth + 1)));

function jsonLdOf(script: Element): unknown[] {
  if (script.attribs.type?.toLowerCase() !== 'application/ld+json') return [];
  try {
    const value: unknown = JSON.parse(ownText(script));
    return isShallow(value) ? [value].flat() : [];
  } catch {
    return [];
  }
}

export function readHead(document: Document, url: string): Head {
  const elements = elementsNamed(document, ['base', 'title', 'meta', 'link', 'script']);
  const named = (name: string) => elements.filter((one) => one.name === name && one.namespace === html.NS.HTML);
  const base = absoluteUrl(named('base').find(({ attribs }) => attribs.href)?.attribs.href, url) ?? url;

  function linked(relation: RegExp, type = /^/): string[] {
    const links = named('link').filter(
      ({ attribs }) => relation.test(attribs.rel ?? '') && type.test(attribs.type ?? ''),
    );
    return [...new Set(links.flatMap(({ attribs }) => absoluteUrl(attribs.href, base) ?? []))];
  }

  const metadata = noMetadata();
  for (const { attribs } of named('meta')) {
    const content = oneLine(attribs.content ?? '');
    const name = (attribs.property ?? attribs.name ?? '').toLowerCase();
    if (content && attribs.name?.toLowerCase() === 'description') metadata.description ??= content;
    if (content && name.startsWith('og:')) metadata.openGraph[name.slice(3)] ??= content;
  }
  metadata.description ??= metadata.openGraph.description ?? null;
  metadata.canonicalUrl = linked(/\bcanonical\b/i)[0] ?? null;
  metadata.feedUrls = linked(/\b(?:alternate|feed)\b/i, /(?:rss|atom|rdf)\+xml|feed\+json/i);
  metadata.oEmbedUrls = linked(/\balternate\b/i, /\+oembed/i);
  metadata.markdownUrl = linked(/\balternate\b/i, /^text\/(?:x-)?markdown/i)[0] ?? null;
  metadata.jsonLd = named('script').flatMap(jsonLdOf);

  const title = oneLine(named('title').map(ownText)[0] ?? '') || (metadata.openGraph.title ?? '');
  return { base, title, metadata };
}
