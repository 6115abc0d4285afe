import type { Answer } from '../../../machines/round/record.ts';
import { beforeSentinel } from '../../../machines/round/sentinel.ts';
import { parseJson } from '../../../src/base/json-lines.ts';
import { CODE } from '../../../src/providers/wire/markers.ts';
import type { Citation, Reading } from '../../../src/providers/wire/types.ts';

const MAX_CITATIONS = 200;
const MAX_URL_CHARS = 2000;
const MAX_TITLE_CHARS = 200;
/** Two letters or digits, in a script that has spaces between its words. */
const INSIDE_WORD = /^[\d\p{sc=Latin}\p{sc=Cyrillic}\p{sc=Greek}]{2}$/u;

/** The citations with a web address, with the address and the title made safe to print. */
function webCitations(citations: Citation[]): Citation[] {
  return citations.flatMap(({ url, title, at }) => {
    const address = URL.parse(url);
    if (!address || !/^https?:$/.test(address.protocol) || address.href.length > MAX_URL_CHARS) return [];
    const name = title
      ?.slice(0, MAX_TITLE_CHARS)
      .toWellFormed()
      .replaceAll(/[\s\p{Cc}]+/gu, ' ')
      .trim();
    return { url: address.href, title: name || null, at };
  });
}

function markdownLink({ url, title }: Citation): string {
  const label = (title ?? new URL(url).hostname).replaceAll(/[\\[\]|`*<]/g, String.raw`\$&`);
  return `[${label}](${url.replaceAll('(', '%28').replaceAll(')', '%29').replaceAll('|', '%7C')})`;
}

/** Each cited page once, for the round's record. */
export function citedPages({ citations }: Reading): NonNullable<Answer['citations']> {
  const byUrl = new Map<string, string | null>();
  for (const { url, title } of webCitations(citations)) byUrl.set(url, byUrl.get(url) ?? title);
  return [...byUrl].slice(0, MAX_CITATIONS).map(([url, title]) => ({ url, title }));
}

/** The text with a Markdown link at each citation's place. Code and JSON get none, since a link would break them. */
export function withCitationLinks({ text, citations, linkedText }: Reading, sentinel: string): string {
  const placed = webCitations(citations).filter(({ at }) => at !== null);
  const body = beforeSentinel(text, sentinel) ?? text;
  if (/^\s*[[{]/.test(body) && parseJson(body) !== undefined) return text;
  if (linkedText !== null || placed.length === 0) return linkedText ?? text;

  const code = text.matchAll(new RegExp(CODE.source, 'gm'));
  let span = code.next().value;
  let [linked, done] = ['', 0];
  for (const citation of placed.toSorted((one, other) => one.at! - other.at!)) {
    let at = Math.max(done, Math.min(citation.at!, body.length));
    // A link belongs at the end of the cited line, and never inside a word or a character: a site may count otherwise.
    while (at > done && /[\r\n]/.test(text[at - 1]!)) at--;
    while (at > 0 && INSIDE_WORD.test(text.slice(at - 1, at + 1))) at++;
    if ((text.codePointAt(at - 1) ?? 0) > 0xffff) at++;
    while (span && span.index + span[0].length < at) span = code.next().value;
    if (span && at > span.index && (span.groups!.fence || at < span.index + span[0].length)) continue;
    const before = text.slice(done, at);
    linked += `${before}${before.endsWith(' ') ? '' : ' '}${markdownLink(citation)}`;
    done = at;
  }
  return linked + text.slice(done);
}
