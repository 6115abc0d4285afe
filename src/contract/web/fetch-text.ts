import { oneLine } from '../text.ts';

interface Page {
  ok: boolean;
  url: string;
  content: string;
}

export const pagesOf = <One extends Page>(output: One | { results: One[] }): One[] =>
  'results' in output ? output.results : [output];

/** A page's content alone. Of several, each that was read comes under its address, as `head` shows files. */
export function fetchText(output: Page | { results: Page[] }): string {
  if (!('results' in output)) return output.content;
  return output.results
    .flatMap(({ ok, url, content }) => (ok ? `==> ${oneLine(url)} <==\n\n${content}` : []))
    .join('\n\n');
}
