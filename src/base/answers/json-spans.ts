import { blocksIn, type Block, type Span } from './fences.ts';
import { JSON_STRING } from './value.ts';

/** A stretch that may be JSON. It `standsAlone` in a block or on lines of its own, and is else part of a sentence. */
export interface JsonSpan extends Span {
  standsAlone: boolean;
  /** It is in a block of other code, and counts only if it parses. */
  isDoubtful?: boolean;
}

/** What opens an object or a list, well written or not. */
const OPENING =
  /\{[ \t]*(?:[\n"'“}…]|\w+\s*:|\/[/*]|\.{3})|\[[ \t]*(?:[\n"'“[\]{\d…]|-\d|true|false|null|\/[/*]|\.{3})/g;
/** A gap in a quotation. */
const ELLIPSIS = /^.\s*(…|\.{3})\s*.$/;
const BRACKET = new RegExp(String.raw`${JSON_STRING.source}|[[\]{}]`, 'g');
/** Numbers in brackets, which in prose are a citation, a range or a checkbox. */
const ONLY_NUMBERS = /^[[\]\d\s,.–-]*$/;
const FOOTNOTE = /^\[+\d+\]+$/;

/** The end of the bracket that opens at `start`, or of the text: nothing inside a cut-off value may pass for one. */
function closeOf(text: string, start: number): number {
  let depth = 0;
  for (const { 0: token, index } of text.slice(start).matchAll(BRACKET)) {
    if (!token.startsWith('"') && (depth += '[{'.includes(token) ? 1 : -1) === 0) return start + index + 1;
  }
  return text.length;
}

function spansInProse(answer: string, from: number, to: number): JsonSpan[] {
  const prose = answer.slice(from, to);
  const spans: JsonSpan[] = [];
  let end = 0;
  for (const { index: start } of prose.matchAll(OPENING)) {
    if (start < end) continue;
    end = closeOf(prose, start);
    const text = prose.slice(start, end);
    const [before, after] = [prose.slice(Math.max(0, start - 80), start), prose.slice(end, end + 80)];
    const standsAlone = /(^|\n)[ \t]*$/.test(before) && /^[ \t]*(\n|$)/.test(after);
    const isLink = text.startsWith('[') && after.startsWith('(');
    const isCitation = ONLY_NUMBERS.test(text) && !before.endsWith('`') && (!standsAlone || FOOTNOTE.test(text));
    // As in `row["id"]` or `struct{}`. What is inside it is passed over with it.
    const isCode = /[\w)]$/.test(before);
    if (!isLink && !isCitation && !isCode && !ELLIPSIS.test(text))
      spans.push({ start: from + start, end: from + end, indent: 0, standsAlone });
  }
  return spans;
}

function spansInBlock(answer: string, { start, end, indent, language }: Block): JsonSpan[] {
  const content = answer.slice(start, end);
  if (/^(markdown|md)$/.test(language) && blocksIn(content).length > 0)
    return jsonSpansIn(content).map((span) => ({ ...span, start: start + span.start, end: start + span.end }));
  const isJson = language.startsWith('json') || (language === '' && content.trimStart().search(OPENING) === 0);
  return [{ start, end, indent, standsAlone: isJson || /^\s*[[{]/.test(content), isDoubtful: !isJson }];
}

/** The stretches of an answer that may be JSON, in order. None lies inside another. */
export function jsonSpansIn(answer: string): JsonSpan[] {
  const blocks = blocksIn(answer);
  const proseBefore = (at: number): JsonSpan[] =>
    spansInProse(answer, blocks[at - 1]?.outer[1] ?? 0, blocks[at]?.outer[0] ?? answer.length);
  return [
    ...blocks.flatMap((block, at) => [...proseBefore(at), ...spansInBlock(answer, block)]),
    ...proseBefore(blocks.length),
  ];
}
