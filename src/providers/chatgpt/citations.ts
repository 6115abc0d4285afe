import { isTree } from '../wire/values.ts';

/** Each citation becomes the Markdown links that the site gives for it. One that it does not describe stays as it is. */
export function withCitations(text: string, references: unknown): string {
  const links = new Map(
    (Array.isArray(references) ? references : []).filter(isTree).map((one) => [one.matched_text, one.alt]),
  );
  return text.replaceAll(/\uE200[^\uE200\uE201]*\uE201/g, (span) => {
    const link = links.get(span);
    return typeof link === 'string' ? link : span;
  });
}
