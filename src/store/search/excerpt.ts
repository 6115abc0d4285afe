import type { Excerpt } from '../../contract/views/excerpt.ts';
import { wordsIn, type Term, type Word } from './words.ts';

const EXCERPT_CHARS = 160;
/** How much of it comes before the first match. */
const LEAD_CHARS = 30;

interface Match {
  term: Term;
  start: number;
  end: number;
}

/** Where a term starts, if it ends with the last of these words or lies within that word's parts. */
function startOf({ spellings, isPrefix }: Term, words: Word[]): number | undefined {
  const last = words.at(-1)!;
  for (const tokens of spellings) {
    const isSame = (token: string | undefined, at: number): boolean =>
      isPrefix && at === tokens.length - 1 ? !!token?.startsWith(tokens[at]!) : token === tokens[at];
    const from = words.length - tokens.length;
    if (tokens.every((_, at) => isSame(words[from + at]?.token, at))) return words[from]!.start;
    if (last.parts.some((_, part) => tokens.every((__, at) => isSame(last.parts[part + at], at)))) return last.start;
  }
  return undefined;
}

/** The matches in a text, up to a little after each term has been seen. */
function matchesIn(text: string, terms: Term[]): Match[] {
  const [matches, words, unseen] = [[] as Match[], [] as Word[], new Set(terms)];
  let until = Infinity;
  for (const word of wordsIn(text)) {
    if (word.start > until) break;
    words.push(word);
    for (const term of terms) {
      const start = startOf(term, words);
      if (start !== undefined) matches.push({ term, start, end: word.end });
      if (start !== undefined && unseen.delete(term) && unseen.size === 0) until = word.end + EXCERPT_CHARS;
    }
  }
  return matches.toSorted((one, other) => one.start - other.start);
}

const termCountOf = (matches: Match[]): number => new Set(matches.map(({ term }) => term)).size;

/** The first group of matches that fits an excerpt and has the most terms. */
function bestGroupOf(matches: Match[]): Match[] {
  let best: Match[] = [];
  for (const [at, { start }] of matches.entries()) {
    const group = matches.slice(at, at + EXCERPT_CHARS).filter((one) => one.start < start + EXCERPT_CHARS - LEAD_CHARS);
    if (termCountOf(group) > termCountOf(best)) best = group;
  }
  return best;
}

/** The piece of a text around these matches, cut at spaces where there are any. */
function cutAround(text: string, matches: Match[]): Pick<Excerpt, 'text' | 'marks'> {
  const [first, last] = [matches[0]?.start ?? 0, Math.max(0, ...matches.map(({ end }) => end))];
  const earliest = Math.max(0, first - LEAD_CHARS);
  const from = earliest && earliest + text.slice(earliest, first).indexOf(' ') + 1;
  const latest = Math.min(Math.max(from + EXCERPT_CHARS, last), from + 2 * EXCERPT_CHARS);
  const space = text.lastIndexOf(' ', latest);
  const to = latest < text.length && space >= last && space > latest - LEAD_CHARS ? space : latest;
  const [before, after] = [from > 0 ? '…' : '', to < text.length ? '…' : ''];
  const marks: Excerpt['marks'] = [];
  for (const match of matches) {
    const [start, end] = [match.start - from + before.length, Math.min(match.end, to) - from + before.length];
    const previous = marks.at(-1);
    if (previous && start <= previous.end) previous.end = Math.max(previous.end, end);
    else marks.push({ start, end });
  }
  return { text: before + text.slice(from, to).toWellFormed() + after, marks };
}

/** The passage of a round that has the most of a query's terms. The answer's wins a tie. */
export function excerptOf(texts: Record<Excerpt['from'], string>, terms: Term[]): Excerpt {
  const [best] = (['answer', 'prompt'] as const)
    .map((from) => {
      const text = texts[from].normalize().replaceAll(/\s+/g, ' ').trim();
      return { from, text, matches: bestGroupOf(matchesIn(text, terms)) };
    })
    .toSorted((one, other) => termCountOf(other.matches) - termCountOf(one.matches) || +!one.text - +!other.text);
  return { from: best!.from, ...cutAround(best!.text, best!.matches) };
}
