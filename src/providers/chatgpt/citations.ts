import type { Citation } from '../wire/types.ts';
import { asText, isTree, type Tree } from '../wire/values.ts';

const treesIn = (list: unknown): Tree[] => (Array.isArray(list) ? list : []).filter(isTree);

/** The pages that an answer's references name. `withCitations` puts them in their places. */
export const citationsIn = (references: unknown): Citation[] =>
  treesIn(references)
    .flatMap((reference) => [reference, ...treesIn(reference.items)])
    .flatMap(({ url, title }) => (typeof url === 'string' ? { url, title: asText(title), at: null } : []));

/** Each citation becomes the Markdown links that the site gives for it. One that it does not describe stays as it is. */
export function withCitations(text: string, references: unknown): string {
  const links = new Map(treesIn(references).map((one) => [one.matched_text, one.alt]));
  return text.replaceAll(/\uE200[^\uE200\uE201]*\uE201/g, (span) => {
    const link = links.get(span);
    return typeof link === 'string' ? link : span;
  });
}
