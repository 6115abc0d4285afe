/** Makes a sentinel from eight hex digits. The underscore keeps Markdown from reading it as a tag or a link. */
export function mintSentinel(at: number, nonce: string): string {
  const stamp = new Date(at).toISOString().replaceAll(/[-:]|\.\d+/g, '');
  return `<<<WEBGPT_DONE:${stamp}:${nonce}>>>`;
}

/** What a caller's own sentinel must look like for a page to show it as written, and for its nonce to be unmistakable. */
export const SENTINEL_FORM = /^<<<[A-Z]{1,20}_[A-Z_]{1,30}(:[A-Za-z0-9-]{1,40}){0,2}:[A-Za-z0-9]{8,40}>>>$/;

/** The sentinel's nonce. It survives every escaping and encoding, so it identifies the round's message and request. */
export function nonceOf(sentinel: string): string {
  return sentinel.slice(sentinel.lastIndexOf(':') + 1, -3);
}

export const SENTINEL_REQUEST = 'End your answer with a blank line and then this exact line:';

export function withSentinel(prompt: string, sentinel: string): string {
  return `${prompt}\n\n${SENTINEL_REQUEST} ${sentinel}`;
}

const TAIL_CHARS = 200;

/** The marks that models put before the sentinel: those of a quotation, a heading or a list item, escaped or not. */
const LINE_MARKS = String.raw`\t*(?:\\?> *){0,3}(?:(?:\\?#){1,6} *|(?:\\?[-+]|[•–—]|\* |\d{1,3}\\?[.)]) *(?:\[[ x]\] *)?)?`;

/** A pattern for text of the sentinel, in which models may escape what Markdown could misread. */
const escapable = (text: string): string => text.replaceAll(/[<>_]/g, String.raw`\\?$&`);

/** A pattern for the sentinel, which models may escape, emphasise or end with a full stop. */
function patternOf(sentinel: string): string {
  const marker = escapable(sentinel);
  return `(?:([*_\`]{1,3})${marker}[.。]?\\1|${marker})[.。]?`;
}

/** The answer without its closing sentinel, or null if it does not end in one. */
export function beforeSentinel(answer: string, sentinel: string): string | null {
  const closing = new RegExp(String.raw`(?:(?<=^|\n) *(?:>+ *\n *)?${LINE_MARKS})?${patternOf(sentinel)}$`);
  const text = answer.trimEnd();
  const found = closing.exec(text.slice(-TAIL_CHARS));
  return found ? text.slice(0, -found[0].length).trimEnd() : null;
}

/** Like `beforeSentinel`, but null for our prompt or its echo, which on a page also ends in the sentinel. */
export function closedAnswer(text: string, sentinel: string): string | null {
  const answer = beforeSentinel(text, sentinel);
  return answer?.slice(-TAIL_CHARS).replaceAll(/\s+/g, ' ').endsWith(SENTINEL_REQUEST) ? null : answer;
}

/** The answer without the start of the sentinel in which it ends, or null. A page may fail to draw a stream's last chunk. */
export function beforeCutSentinel(answer: string, sentinel: string): string | null {
  const text = answer.trimEnd();
  const cut = /(?:\\?<){3}[A-Z]+\\?_\S*$/.exec(text.slice(-TAIL_CHARS))?.[0];
  return cut && sentinel.startsWith(cut.replaceAll('\\', '')) ? text.slice(0, -cut.length).trimEnd() : null;
}

/** Removes a sentinel that is not last in a whole answer: it may be fenced, in code, or before a farewell. */
export function withoutSentinelLine(answer: string, sentinel: string): string {
  const ownLine = new RegExp(`^ *${LINE_MARKS}${patternOf(sentinel)} *$`);
  const lines = answer.split('\n');
  const at = lines.findLastIndex((line) => ownLine.test(line));
  if (at < 0) return answer;
  const after = lines.slice(at + 1);
  const isFencedAlone = /^```\w*$/.test(lines[at - 1] ?? '') && after.join('').trim() === '```';
  const kept = lines.slice(0, isFencedAlone ? at - 1 : at);
  const before = kept.join('\n').trimEnd();
  return isFencedAlone ? before : [before, ...after].join('\n').replace(/^\n+/, '');
}

/** Removes a last line that opens a code block. */
function withoutOpeningFence(text: string): string {
  const isOpen = (text.match(/^```/gm)?.length ?? 0) % 2 === 1;
  return isOpen ? text.replace(/(?<=^|\n)```\w*$/, '').trimEnd() : text;
}

/** What may be shown of an answer that is still growing. An end that may become the sentinel, or its marks, is held back. */
export function draftOf(answer: string, sentinel: string): string {
  const whole = new RegExp(`(?:^ *${LINE_MARKS})?[*_\`]{0,3}${escapable(sentinel)}[*_\`.。]{0,5}`, 'gm');
  const text = withoutSentinelLine(answer, sentinel).replaceAll(whole, '').trimEnd();
  const anyStart = Array.from(sentinel).reduceRight((rest, char) => `(?:${escapable(char)}${rest})?`, '');
  const marks = String.raw`(?:(?<=^|\n) *(?:>+ *\n *)?${LINE_MARKS})?(?:(?<=^|\s)(?:[*_]{1,3}|\x60{1,2}))?`;
  const [held] = new RegExp(String.raw`${marks}${anyStart}\\?$`).exec(text.slice(-TAIL_CHARS))!;
  return withoutOpeningFence(text.slice(0, text.length - held.length).trimEnd());
}

/** An answer that stopped, without what it has of the sentinel. An end in doubt stays, since the rest may be joined to it. */
export function partialOf(answer: string, sentinel: string): string {
  return new RegExp(escapable(sentinel.slice(0, 4))).test(answer.slice(-TAIL_CHARS))
    ? draftOf(answer, sentinel)
    : answer;
}
