export type Format = 'markdown' | 'text' | 'html';

export interface ExtractOptions {
  /** The address that the content came from. Relative links are resolved against it. */
  url: string;
  format: Format;
  /** A CSS selector. What it matches is taken instead of the main content. */
  selector?: string;
}

export interface Metadata {
  canonicalUrl: string | null;
  description: string | null;
  feedUrls: string[];
  oEmbedUrls: string[];
  /** By property, without the `og:`. */
  openGraph: Record<string, string>;
  jsonLd: unknown[];
  /** The Markdown that the page offers of itself. */
  markdownUrl: string | null;
}

interface Heading {
  level: number;
  text: string;
}

export interface Table {
  caption: string | null;
  columns: string[];
  /** A cell that spans rows or columns is repeated in each. */
  rows: Record<string, string>[];
}

export interface Link {
  url: string;
  text: string;
}

export interface Content {
  kind: 'page' | 'feed' | 'pdf' | 'text' | 'json';
  title: string;
  /** In the format that was asked for. */
  content: string;
  /** The same content as plain text, for scoring and evidence. */
  text: string;
  metadata: Metadata;
  headings: Heading[];
  tables: Table[];
  /** The web addresses that the whole page links to, each once. With a selector, those in what it matched. */
  links: Link[];
  warnings: string[];
}

export const noMetadata = (): Metadata => ({
  canonicalUrl: null,
  description: null,
  feedUrls: [],
  oEmbedUrls: [],
  openGraph: {},
  jsonLd: [],
  markdownUrl: null,
});
