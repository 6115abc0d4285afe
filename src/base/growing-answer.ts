/** An end that may be the start of a citation's mark, which the site will replace, or half of a character. */
const UNSETTLED_END = /\s*(?:[[<【][^\n\]>】]{0,200}|\uE200[^\uE201]{0,500}|[\uD800-\uDBFF])?$/;
const TAIL_CHARS = 600;

/** Before it searches or thinks, a model may write a few lines that its answer then replaces. They are shorter than this. */
export const PREAMBLE_CHARS = 400;

/** Turns a round's drafts into pieces of text that are only ever added to. */
export class GrowingAnswer {
  /** All the pieces so far. */
  text = '';

  /** What a draft adds. Nothing if it is not exact or leaves a gap, and null if it contradicts what came before. */
  add({ draft, draft_start: start }: { draft?: string; draft_start?: number }): string | null {
    if (draft === undefined || start === undefined || start > this.text.length) return '';
    const settled = draft.slice(0, -TAIL_CHARS) + draft.slice(-TAIL_CHARS).replace(UNSETTLED_END, '');
    const known = this.text.slice(start);
    if (!settled.startsWith(known)) return known.startsWith(settled) ? '' : null;
    const piece = settled.slice(known.length);
    this.text += piece;
    return piece;
  }

  /** What the final answer adds, or null if it does not start with the pieces so far. */
  restOf(answer: string): string | null {
    return answer.startsWith(this.text) ? answer.slice(this.text.length) : null;
  }
}
