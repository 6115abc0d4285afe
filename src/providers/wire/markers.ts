import type { Citation, Reading } from './types.ts';

export type CitedSource = Omit<Citation, 'at'>;

/** A fence may open in a quotation or a list item, and may be unclosed. One that names a language closes nothing. */
const FENCED_BLOCK =
  /^[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?(?<fence>`{3,}(?!.*`)|~{3,})[^]*?(?:\n[ \t>]*\k<fence>[`~]*(?![\w`~])|(?![^]))/;
const CODE_SPAN = /(?<!`)(?<ticks>`{1,9})(?!`).+?(?<!`)\k<ticks>(?!`)/;
/** A marker in code is the model's own text. */
export const CODE = new RegExp(`${FENCED_BLOCK.source}|${CODE_SPAN.source}`);

/** Each match of `marker` that is not in code. Its groups must be named. */
export function markersIn(text: string, marker: RegExp): RegExpExecArray[] {
  if (!marker.test(text)) return [];
  const matches = text.matchAll(new RegExp(`${CODE.source}|(?<marker>${marker.source})`, 'gm'));
  return [...matches].filter(({ groups }) => groups!.marker !== undefined);
}

/**
 * Takes a site's markers out of a text, and notes the source that each cited. `sourceOf` gets the marker's named groups.
 * It returns null for a marker that cites nothing known, and undefined for text that only looks like a marker.
 */
export function withoutMarkers(
  marked: string,
  marker: RegExp,
  sourceOf: (groups: Record<string, string | undefined>) => CitedSource | null | undefined,
): Pick<Reading, 'text' | 'citations'> {
  const citations: Citation[] = [];
  let [text, done] = ['', 0];
  for (const { 0: found, index, groups } of markersIn(marked, marker)) {
    const source = sourceOf(groups!);
    if (source === undefined) continue;
    text += marked.slice(done, index);
    done = index + found.length;
    if (source) citations.push({ ...source, at: text.length });
  }
  return { text: text + marked.slice(done), citations };
}
