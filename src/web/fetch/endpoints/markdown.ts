import { htmlToMarkdown } from '../../extract/fragment.ts';

/* The pieces from which a site's data is written as Markdown. */

/** A site's answer. A writer that meets another shape throws, and the page itself is then read. */
// oxlint-disable-next-line typescript/no-explicit-any -- Schemas for every site would cost more than they could catch.
export type Json = any;

/** Turns an endpoint's answers into Markdown. Those after the first are undefined if they could not be had. */
export type Writer = (answers: Json[], pageUrl: string) => string | Promise<string>;

/** Plain text as Markdown that shows the same. */
export const plain = (text: string | null | undefined): string =>
  (text ?? '').replaceAll(/[\\`*[\]]|(?<![\p{L}\d])_|_(?![\p{L}\d])|<(?=[a-z/!])|^[#>]/gimu, '\\$&');

export const fromHtml = (html: string | null | undefined, url: string): string =>
  html ? htmlToMarkdown(html, url) : '';

export const blocks = (...parts: (string | false | null | undefined)[]): string =>
  parts.filter((part) => part && part.trim()).join('\n\n');

/** A document's title, which must be there: an answer without one is not what its writer knows. */
export const title = (text: string): string => `# ${plain(text.replaceAll(/\s+/g, ' ').trim())}`;

/** A list of named values, without the empty ones. */
export const facts = (values: Record<string, string | number | false | null | undefined>): string =>
  Object.entries(values)
    .flatMap(([name, value]) => (value || value === 0 ? `- ${name}: ${plain(String(value))}` : []))
    .join('\n');

/** The day of an ISO time, or of Unix seconds. */
export const day = (time: string | number | undefined): string | undefined =>
  (typeof time === 'number' ? new Date(time * 1000).toISOString() : time)?.slice(0, 10);

/** A comment under its author's name, with the replies to it quoted. */
export function comment(
  author: string | undefined,
  time: string | number | undefined,
  body: string,
  replies: string[] = [],
): string {
  const byline = [`**${plain(author ?? 'deleted')}**`, day(time)].filter(Boolean).join(', ');
  return blocks(byline, body, ...replies.map((reply) => reply.replaceAll(/^/gm, '> ')));
}

export const section = (name: string, parts: string[]): string =>
  parts.length > 0 ? blocks(`## ${name}`, ...parts) : '';
