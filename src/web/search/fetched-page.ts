import type { Fetched } from '../fetch/index.ts';
import { indexPage, type IndexedPage } from './evidence.ts';

/** A longer text is searched only this far. */
export const MAX_INDEXED_CHARS = 2_000_000;

/** A fetched page as it is searched. The dates of its metadata count too, since a byline is seldom in its content. */
export function indexFetched({ title, text, metadata }: Fetched): IndexedPage {
  const dates = JSON.stringify([metadata.openGraph, metadata.jsonLd]).match(/\d{4}-\d\d-\d\d/g) ?? [];
  return indexPage(title, text.slice(0, MAX_INDEXED_CHARS), [...new Set(dates)].join(', '));
}
