import { MAX_STREAM_BYTES } from './framings.ts';
import type { Outgoing, Parser, Reading, SentMessage, Sink, Source, Wire } from './types.ts';

const LONG_TEXT_CHARS = 100_000;

export const emptyReading: Reading = {
  status: 'waiting',
  text: '',
  citations: [],
  linkedText: null,
  images: [],
  error: null,
  resetsAt: null,
  retryAfterMs: null,
  conversationId: null,
  model: null,
  answerId: null,
  messageIds: [],
};

export const unrecognised: Reading = { ...emptyReading, status: 'unrecognised' };

/** The parser of a site whose format is not known. */
export const noParser = (): Parser => ({ open: () => null, read: () => emptyReading });

/** A send that says nothing but what is given. */
export const sentMessage = (known: Partial<SentMessage> & Pick<SentMessage, 'text'>): SentMessage => ({
  messageId: null,
  answerId: null,
  conversationId: null,
  served: { model: null, effort: null },
  files: null,
  ...known,
});

/** The site's `readSend`, made safe for any bytes. */
export function readSend(wire: Wire, outgoing: Outgoing): SentMessage | null {
  try {
    return wire.readSend(outgoing);
  } catch {
    return null;
  }
}

/**
 * The guard around every site's parser. It never throws: once the parser has, or has been given too many bytes, the
 * reading is `unrecognised` for good. The error is dropped, because its message may quote the traffic.
 */
export class Reader {
  private parser: Parser | undefined;
  private cached: Reading | undefined;
  private bytes = 0;
  private bytesAtLastBatch = 0;
  /** The last reading that was worked out since a source ended, and how many bytes had come by then. */
  private last: { reading: Reading; bytes: number } | undefined;

  constructor(createParser: () => Parser) {
    try {
      this.parser = createParser();
    } catch {
      this.abandon();
    }
  }

  get reading(): Reading {
    this.cached ??= this.guarded((parser) => {
      const given = Object.entries(parser.read()).filter(([, value]) => value !== undefined);
      const reading: Reading = { ...emptyReading, ...Object.fromEntries(given) };
      if (reading.status === 'unrecognised') return unrecognised;
      this.last = { reading, bytes: this.bytes };
      // An empty answer may be one that has moved to a field that we do not know.
      return reading.status === 'finished' && !reading.text.trim() ? { ...reading, status: 'no_text' } : reading;
    });
    return this.cached ?? unrecognised;
  }

  open(source: Source): Required<Sink> | null {
    const sink = this.guarded((parser) => parser.open(source));
    if (!sink) return null;
    return {
      write: (bytes) => {
        this.bytes += bytes.length;
        if (this.bytes > MAX_STREAM_BYTES) this.abandon();
        this.guarded(() => sink.write(bytes));
      },
      end: () => {
        this.last = undefined;
        this.guarded(() => sink.end?.());
      },
    };
  }

  /**
   * For a caller that takes the reading after each batch of traffic. Working out a long text each time would take
   * quadratic time, so the last reading stands until the text may have grown by a quarter, or a batch brings nothing.
   */
  endBatch(): void {
    const { last, bytes } = this;
    const hasGrown = bytes > this.bytesAtLastBatch;
    this.bytesAtLastBatch = bytes;
    if (!this.parser || last?.reading.status !== 'streaming' || last.bytes === bytes) return;
    const { length } = last.reading.text;
    this.cached = hasGrown && length > LONG_TEXT_CHARS && bytes - last.bytes < length / 4 ? last.reading : undefined;
  }

  beginTurn(): void {
    this.guarded((parser) => parser.beginTurn?.());
  }

  /** Stops trusting the stream, as when part of it was missed. */
  abandon(): void {
    [this.parser, this.cached] = [undefined, undefined];
  }

  private guarded<Result>(step: (parser: Parser) => Result): Result | undefined {
    this.cached = undefined;
    try {
      return this.parser && step(this.parser);
    } catch {
      this.abandon();
      return undefined;
    }
  }
}
