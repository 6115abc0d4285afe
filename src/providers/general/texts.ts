import { closedAnswer, SENTINEL_REQUEST } from '../../../machines/round/sentinel.ts';
import type { Leaf } from './strings.ts';

/** A text from the traffic that ends in the sentinel, and so may be the answer. */
export interface Candidate {
  /** The text, with its sentinel. */
  text: string;
  /** `whole` came as one string. `joined` is a series of strings from its start, and `cut` only the later part of one. */
  form: 'whole' | 'joined' | 'cut';
  isThinking: boolean;
  /** More followed on its channel: further words, or another text that ends in the sentinel. */
  isOvertaken: boolean;
}

/** The strings that have stood at one place in a channel's messages. */
interface Series {
  pieces: Piece[];
  tail: string;
  isThinking: boolean;
  /** Each time that the series ended in the sentinel: its number of pieces then, and its last words. Newest first. */
  endings: { count: number; words: string }[];
}

interface Piece {
  text: string;
  /** The number of the message that brought it. */
  message: number;
  /** The strings of the messages just before, kept where a series starts or goes on after a break. */
  earlier?: Leaf[][];
}

const TAIL_CHARS = 400;
const ENDING_LETTERS = 60;
const SNAPSHOT_CHARS = 200;
/** The memory that a piece and a series take beyond their text, counted in characters. */
const PIECE_CHARS = 40;
const SERIES_CHARS = 400;
const EARLIER_MESSAGES = 4;
const EARLIER_ENDINGS = 2;
const MAX_HEADS = 60;
const MAX_STARTS = 8;
const PROBE_LETTERS = 12;

/** Letters, digits and emoji: what a text keeps however it is marked up. */
export const lettersOf = (text: string): string =>
  text.normalize('NFKC').replaceAll(/[^\p{L}\p{N}\p{Emoji_Presentation}]+/gu, '');

const joined = (pieces: Piece[]): string => pieces.map(({ text }) => text).join('');

/** Whether `next` is a longer snapshot of the same text as `last`, and so replaces it. */
const isSnapshotOf = (last: string, next: string): boolean =>
  last.length > SNAPSHOT_CHARS && next.length > last.length && next.startsWith(last.slice(0, SNAPSHOT_CHARS));

/** Gathers one channel's strings by their places, and notes which of them come to end in the sentinel. */
export class Texts {
  /** Whether any string, such as an echo of the prompt, has had the sentinel in it. */
  mentionsSentinel = false;
  /** Nothing that came has been missed or forgotten. */
  isWhole = true;
  private readonly series = new Map<string, Series>();
  /** The last words before each sentinel that was not marked as thinking, in the order in which they first came. */
  private readonly endings: string[] = [];
  private readonly seenEndings = new Set<string>();
  private recent: Leaf[][] = [];
  private messages = 0;
  private chars = 0;

  constructor(private readonly sentinel: string) {}

  get hasEnding(): boolean {
    return this.seenEndings.size > 0;
  }

  /** Every series that is marked as thinking, or every other, each as one string. */
  strings({ isThinking }: { isThinking: boolean }): string[] {
    const wanted = [...this.series.values()].filter((series) => series.isThinking === isThinking);
    return wanted.map(({ pieces }) => joined(pieces));
  }

  letters(kind: { isThinking: boolean }): string {
    return this.strings(kind).map(lettersOf).join('\n');
  }

  get keptChars(): number {
    return this.chars;
  }

  /** Takes in one message. True if it ends a text in the sentinel that had not ended so before. */
  add(leaves: Leaf[]): boolean {
    if (leaves.length === 0) return false;
    const known = this.seenEndings.size;
    this.messages++;
    // Labels tell a patch to the answer from one to its status, but may also change within one text. So both are tried.
    for (const leaf of leaves)
      for (const key of [leaf.path, `${leaf.path}\n${leaf.labels}`]) this.extend(`${leaf.isThinking} ${key}`, leaf);
    this.recent = [leaves, ...this.recent.slice(0, EARLIER_MESSAGES - 1)];
    return this.seenEndings.size > known;
  }

  /** Drops all strings. After a hole in the stream, what came before cannot be joined to what comes next. */
  forget(): void {
    this.series.clear();
    this.isWhole = false;
    [this.recent, this.chars] = [[], 0];
  }

  /** The texts that may be the answer. `opening`, the start of the page's answer, is a hint: the caller must still compare. */
  candidates(opening: string): Candidate[] {
    const probe = lettersOf(opening.slice(0, TAIL_CHARS)).slice(0, PROBE_LETTERS);
    const newest = this.endings.at(-1) ?? '';
    return [...this.series.values()].flatMap(({ pieces, endings, isThinking }) =>
      endings.flatMap(({ count, words }) => {
        const isNewest = newest.endsWith(words) || words.endsWith(newest);
        const isOvertaken = !isNewest || /\S\s+\S/.test(joined(pieces.slice(count)));
        return this.textsIn(pieces.slice(0, count), probe).map(([form, text]) => ({
          text,
          form,
          isThinking,
          isOvertaken,
        }));
      }),
    );
  }

  private extend(key: string, { text, isThinking }: Leaf): void {
    if (!this.series.has(key)) this.chars += key.length + SERIES_CHARS;
    const series = this.series.get(key) ?? { pieces: [], tail: '', isThinking, endings: [] };
    this.series.set(key, series);
    const last = series.pieces.at(-1);
    // A page that polls is given the finished text again and again.
    if (text === last?.text && text.includes(this.sentinel)) return;
    // A snapshot that ended in the sentinel is kept, since the page may still be showing it.
    if (last && isSnapshotOf(last.text, text) && series.endings[0]?.count !== series.pieces.length)
      this.chars -= series.pieces.pop()!.text.length + PIECE_CHARS;
    const followsOn = !!last && last.message >= this.messages - 1;
    series.pieces.push({ text, message: this.messages, earlier: followsOn ? undefined : this.recent });
    this.chars += text.length + PIECE_CHARS;
    if (!isThinking) this.noteHtmlEnding(series.tail, text);
    series.tail = (series.tail + text.slice(-TAIL_CHARS)).slice(-TAIL_CHARS);

    this.mentionsSentinel ||= series.tail.includes(this.sentinel);
    const before = series.tail.includes('>') ? closedAnswer(series.tail, this.sentinel) : null;
    if (before === null) return;
    const words = lettersOf(closedAnswer(text.slice(-TAIL_CHARS), this.sentinel) || before).slice(-ENDING_LETTERS);
    const earlier = series.endings.filter((ending) => ending.words !== words).slice(0, EARLIER_ENDINGS);
    series.endings = [{ count: series.pieces.length, words }, ...earlier];
    if (!isThinking && !this.seenEndings.has(`false ${words}`)) this.endings.push(words);
    this.seenEndings.add(`${isThinking} ${words}`);
  }

  /** Notes a sentinel in HTML. Such an answer has no Markdown to offer, but shows which channel brings the turn. */
  private noteHtmlEnding(tail: string, text: string): void {
    const [html, escaped] = [tail + text, `&lt;${this.sentinel.slice(3, -3)}`];
    const at = html.lastIndexOf(escaped);
    const isNew = at >= 0 && at + escaped.length > tail.length;
    if (!isNew || this.hasEnding) return;
    const words = lettersOf(html.slice(Math.max(0, at - TAIL_CHARS), at).replaceAll(/<[^<>]*>|&#?\w+;/g, ''));
    this.mentionsSentinel = true;
    if (!words.endsWith(lettersOf(SENTINEL_REQUEST))) this.seenEndings.add('html');
  }

  /** Each way in which these pieces may make up the answer. */
  private textsIn(pieces: Piece[], probe: string): [Candidate['form'], string][] {
    const last = pieces.at(-1)!.text;
    const texts: [Candidate['form'], string][] = closedAnswer(last, this.sentinel) === null ? [] : [['whole', last]];
    const startsAsPage = (text: string): boolean => lettersOf(text.slice(0, TAIL_CHARS)).startsWith(probe);
    // Only so much of the text is needed to tell whether it starts as the page's does.
    const startAt = (at: number): string => joined(pieces.slice(at, at + 2 * PROBE_LETTERS + MAX_STARTS));
    const starts = [...pieces.keys()].flatMap((at) => {
      const heads = at === 0 || pieces[at]!.earlier ? headsFrom(pieces[at]!.earlier ?? []) : [];
      const start = startAt(at);
      return ['', ...heads]
        .filter((head) => (at === 0 && !head) || startsAsPage(head + start))
        .map((head) => ({ at, head }));
    });
    for (const { at, head } of starts.slice(0, 2 * MAX_STARTS))
      if (head || at < pieces.length - 1) texts.push([at === 0 ? 'joined' : 'cut', head + joined(pieces.slice(at))]);
    return texts;
  }
}

/** The strings that may be a text's first words. Those often come apart from the rest, such as inside a new message. */
function headsFrom(earlier: Leaf[][]): string[] {
  const [nearest = [], ...farther] = earlier.map((leaves) =>
    leaves
      .filter(({ isThinking }) => !isThinking)
      .map(({ text }) => text)
      .slice(-MAX_HEADS),
  );
  const pairs = (farther[0] ?? []).flatMap((first) => nearest.slice(-MAX_STARTS).map((second) => first + second));
  return [...new Set([...nearest, ...farther.flat(), ...pairs])];
}
