import type { TrafficEvent } from '../../browser/traffic.ts';
import { Reader } from './reader.ts';
import type { Parser, Reading, Sink, Source } from './types.ts';

export const isSuccess = (status: number | null): boolean => status !== null && status >= 200 && status < 300;

/** Feeds a tab's recorded traffic to a site's parser, and knows whether more can still reach that parser. */
export class StreamFollower {
  /** The parser has no use for the send's own reply, because the answer comes on another source. */
  ignoresSendReply = false;
  private readonly reader: Reader;
  /** The requests whose replies have not begun. */
  private readonly requests = new Map<string, Source>();
  /** The open replies and sockets, with null for those that the parser declined. */
  private readonly replies = new Map<string, Required<Sink> | null>();
  private readonly sockets = new Map<string, Required<Sink> | null>();
  private isSocketLost = false;
  private hasSeenSend = false;
  private isPageGone = false;

  /** `send` names the request or the socket by which the prompt left. */
  constructor(
    createParser: () => Parser,
    private readonly send?: { id: string; via: Source['via'] },
  ) {
    this.reader = new Reader(createParser);
  }

  get reading(): Reading {
    return this.reader.reading;
  }

  /** Whether a source is open on which an unfinished reply can go on. */
  get isConnected(): boolean {
    if (this.isPageGone) return false;
    if (this.reading.status === 'handed_off') return !this.isSocketLost;
    return [...(this.send?.via === 'socket' ? this.sockets : this.replies).values()].some(Boolean);
  }

  /** See `Reader.endBatch`. */
  endBatch(): void {
    this.reader.endBatch();
  }

  take(event: TrafficEvent): void {
    this.isPageGone ||= event.kind === 'reset' && this.hasSeenSend;
    if (event.kind === 'armed') this.reader.beginTurn();
    if (this.isPageGone || !('id' in event)) return;
    const { id } = event;
    const isSend = id === this.send?.id;
    this.hasSeenSend ||= isSend;
    switch (event.kind) {
      case 'request':
        return void this.requests.set(id, { via: 'http', isSend, method: event.method, url: event.url });
      case 'response': {
        const source = this.requests.get(id);
        this.requests.delete(id);
        const sink = source && isSuccess(event.status) ? this.reader.open(source) : null;
        this.ignoresSendReply ||= isSend && !sink;
        return void this.replies.set(id, sink);
      }
      case 'data':
        return this.replies.get(id)?.write(Buffer.from(event.bytes, 'base64'));
      case 'frame':
        if (!this.sockets.has(id)) this.sockets.set(id, this.reader.open({ via: 'socket', isSend }));
        return this.sockets.get(id)?.write(Buffer.from(event.bytes, 'base64'));
      case 'torn':
        return this.tear(id);
      case 'end':
        this.requests.delete(id);
        this.replies.get(id)?.end();
        return void this.replies.delete(id);
      case 'socketClosed':
        this.isSocketLost ||= this.reading.status === 'handed_off';
        this.sockets.get(id)?.end();
        return void this.sockets.delete(id);
      default:
    }
  }

  /** Part of a source was missed. If the parser reads that source, its text could have a hole. */
  private tear(id: string): void {
    const unanswered = this.requests.get(id);
    const isRead = unanswered
      ? !!this.reader.open(unanswered)
      : this.replies.has(id)
        ? !!this.replies.get(id)
        : this.send?.via !== 'http' || this.reading.status === 'handed_off';
    if (isRead) this.reader.abandon();
  }
}
