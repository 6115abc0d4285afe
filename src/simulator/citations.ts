import type { Source } from './conversation.ts';

/** A script cites a source by a Markdown link to a host in `.example`. */
export const CITATION = / ?\[([^\]]*)\]\((https:\/\/[\w.-]+\.example\/[^)]*)\)/g;

/** A citation with the word before it, which a site sends in one piece. */
export const CITED_WORD = new RegExp(String.raw`([^\s[\]()]{0,20})${CITATION.source}`, 'gu');

/** A citation at an offset, in UTF-16 units, of a text that has no mark for it. */
export interface PlacedSource extends Source {
  at: number;
}

export const linkTo = ({ title, url }: Source): string => ` [${title}](${url})`;

export function sourcesIn(text: string): Source[] {
  const sources = [...text.matchAll(CITATION)].map(([, title, url]) => ({ title: title!, url: url! }));
  return sources.filter(({ url }, index) => sources.findIndex((other) => other.url === url) === index);
}

/** A source's place in a list, from 1. */
export const numberOf = (sources: Source[], { url }: Pick<Source, 'url'>): number =>
  sources.findIndex((source) => source.url === url) + 1;

/** A text with a site's own marker for each citation. */
export const withMarkers = (text: string, markerOf: (source: Source) => string): string =>
  text.replaceAll(CITATION, (_, title: string, url: string) => markerOf({ title, url }));

/** The reverse of `withMarkers`. The pattern captures a key, and a marker of no known source stays as it is. */
export const withLinks = (text: string, marker: RegExp, sourceOf: (key: string) => Source | undefined): string =>
  text.replaceAll(marker, (whole, key: string) => {
    const source = sourceOf(key);
    return source ? linkTo(source) : whole;
  });

/** A text without its citations, and where they were. */
export function takeCitations(text: string): { plain: string; citations: PlacedSource[] } {
  const citations: PlacedSource[] = [];
  let removed = 0;
  const plain = text.replaceAll(CITATION, (whole, title: string, url: string, offset: number) => {
    citations.push({ title, url, at: offset - removed });
    removed += whole.length;
    return '';
  });
  return { plain, citations };
}

/** The reverse of `takeCitations`. */
export const putCitations = (plain: string, citations: PlacedSource[]): string =>
  citations.reduceRight((text, source) => text.slice(0, source.at) + linkTo(source) + text.slice(source.at), plain);

/** Where the word that ends at an offset begins. */
export const wordStart = (text: string, end: number): number => text.lastIndexOf(' ', end - 1) + 1;
