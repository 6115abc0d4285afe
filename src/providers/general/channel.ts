import type { Message } from './framing.ts';
import { contentsOf } from './strings.ts';
import { Texts } from './texts.ts';

/**
 * What the traffic says about whether more of the turn may come.
 * - `running`: a reply that brings the turn's text is still open
 * - `unsure`: something that may bring it is open, and may never close
 * - `closing`: such a channel has said that the turn is over
 * - `over`: the reply that brought it has ended
 * - `unseen`: it says nothing
 */
export type Flow = 'running' | 'unsure' | 'closing' | 'over' | 'unseen';

/** In a binary format, a frame of another shape this soon after the text counts as its end mark. */
const CLOSING_FRAME_MS = 1000;

/** One socket, or one reply together with those that took over from it at the same address. */
export class Channel {
  readonly texts: Texts;
  state: 'open' | 'ended' | 'lost' = 'open';
  /** The channel serves more than this turn, so neither its staying open nor its closing says anything about the turn. */
  isLasting: boolean;
  /** Since the last text ended in the sentinel, a message has said that something is over. */
  private hasEndMark = false;
  /** `[DONE]` has come. A page may stop reading there, and Chrome then never reports the end. */
  private isDone = false;
  private lastMarks: string[] = [];
  private ending = { marksBefore: [] as string[], shape: '', at: 0 };

  constructor(sentinel: string, isLasting: boolean) {
    this.texts = new Texts(sentinel);
    this.isLasting = isLasting;
  }

  /** Whether more may come. It is meaningful only once a text on the channel has ended in the sentinel. */
  get flow(): Flow {
    if (this.state === 'lost') return 'unseen';
    if (this.isLasting) return this.hasEndMark ? 'closing' : 'unsure';
    if (this.state === 'ended' || this.isDone) return 'over';
    return this.hasEndMark ? 'unsure' : 'running';
  }

  /** `at` is when a binary frame came, in milliseconds. */
  take(message: Message, at?: number): void {
    const { leaves, endMarks } = contentsOf(message);
    const shape = leaves.map(({ path }) => path).join();
    if (this.texts.add(leaves))
      [this.ending, this.hasEndMark] = [{ marksBefore: this.lastMarks, shape, at: at ?? 0 }, false];
    const { ending } = this;
    // The text may be going on, or be drawn again.
    if (shape === ending.shape) [ending.at, this.hasEndMark] = [at ?? 0, false];
    // A mark that the messages had already is part of their envelope.
    this.hasEndMark ||= endMarks.some((mark) => !ending.marksBefore.includes(mark));
    this.hasEndMark ||= at !== undefined && at - ending.at <= CLOSING_FRAME_MS && shape !== ending.shape;
    if (leaves.length > 0)
      this.isDone = leaves.some(({ text }) => /^(data: ?)?\[DONE]\s*$/.test(text.slice(-14).trimStart()));
    this.lastMarks = endMarks;
  }
}
