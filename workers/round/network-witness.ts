import type { Round } from '../../machines/round/record.ts';
import { nonceOf } from '../../machines/round/sentinel.ts';
import type { HubConnection } from '../../src/browser/hub/client.ts';
import type { TrafficEvent, TrafficFilter } from '../../src/browser/traffic.ts';
import type { Flow } from '../../src/providers/general/channel.ts';
import { GeneralWitness } from '../../src/providers/general/witness.ts';
import {
  silence,
  type Provider,
  type Reading,
  type SentMessage,
  type StreamReader,
} from '../../src/providers/provider.ts';

const MAX_REJECTION_CHARS = 4000;
const MAX_UNREAD_CHARS = 8 * 1024 * 1024;
const MAX_EARLY_FRAMES = 10_000;

export interface Send {
  /** Null if the request's format is not one that we know. */
  message: SentMessage | null;
  /** Known, by its format or its path, to be the send itself rather than a draft being saved or a title being made. */
  isSure: boolean;
  status: number | null;
  ended: boolean;
  isSized: boolean;
  /** Part of the reply was missed. */
  torn: boolean;
  rejection: string;
  reader: StreamReader;
  decoder: TextDecoder;
}

const isAccepted = ({ status }: Send): boolean => status !== null && status >= 200 && status < 300;
const isRejected = ({ status }: Send): boolean => status !== null && status >= 400 && status < 500 && status !== 408;
/** Chrome may never report the end of a reply that the page does not read, such as one to a request for a title. */
const mayBringMore = ({ ended, isSure, isSized }: Send): boolean => !ended && (isSure || !isSized);

/** What the page's own traffic says about one send: the hub's recording, read in the site's format or else in a general way. */
export class NetworkWitness {
  private readonly byRequest = new Map<string, Send>();
  /** A request is recorded only once its body has been read, and by then the socket may have begun its answer. */
  private readonly earlyFrames: string[] = [];
  private readonly generalWitness: GeneralWitness;
  /** Kept for the general witness, which reads nothing while the site's own format will do. */
  private readonly unread: TrafficEvent[] = [];
  private readonly filter: TrafficFilter;
  private readonly latchId: string | null;
  private readonly seen = new Set<TrafficEvent['kind']>();
  private readonly requestIds = new Set<string>();
  private readonly unanswered = new Set<string>();
  private unreadChars = 0;
  private eventsRead = 0;
  private recording = true;

  constructor(
    private readonly hub: Pick<HubConnection, 'ask'>,
    private readonly provider: Provider,
    { latchId, request: { sentinel } }: Round,
  ) {
    const { ignoredPaths, sendPath } = provider.wire;
    this.filter = { nonce: nonceOf(sentinel), ignoredPaths, sendPath };
    this.latchId = latchId;
    this.generalWitness = new GeneralWitness(sentinel);
  }

  /** Call it before a page is loaded: the answer may come on a stream that the page opens at once. */
  async record({ readsOutgoing }: { readsOutgoing: boolean }): Promise<void> {
    await this.hub.ask('Surf.record', { filter: this.filter, readsOutgoing });
  }

  async arm(latchId: string, inputMs: number): Promise<void> {
    await this.hub.ask('Surf.arm', { filter: this.filter, latchId, inputMs });
  }

  async stopRecording(): Promise<void> {
    await this.hub.ask('Surf.stopRecording', {}).catch(() => {});
  }

  async update(): Promise<this> {
    const { eventsRead: from, filter, latchId } = this;
    const { events, recording } = await this.hub.ask('Surf.traffic', { from, nonce: filter.nonce, latchId });
    this.eventsRead += events.length;
    this.recording = recording;
    for (const event of events) this.take(event);
    return this;
  }

  get general(): GeneralWitness {
    this.passOnUnread();
    return this.generalWitness;
  }

  /** How many requests the page's scripts have made, and whether any has yet to be answered. */
  get requests(): { count: number; arePending: boolean } {
    return { count: this.requestIds.size, arePending: this.unanswered.size > 0 };
  }

  /** The prompt has left by a socket, which has no status by which to accept or refuse it. */
  get wentBySocket(): boolean {
    return this.seen.has('frameSent');
  }

  get sends(): Send[] {
    return [...this.byRequest.values()];
  }

  /** The send that the site answered with success: one that we know, if there is one. */
  get accepted(): Send | undefined {
    const { sends } = this;
    const sure = sends.findLast((send) => send.isSure && isAccepted(send));
    // If it cannot be told which request was the send, none may be in doubt.
    return sure ?? (sends.every(isAccepted) ? sends.at(-1) : undefined);
  }

  /** Every send that left was seen, and was refused. True too if none left. */
  get showsNoDelivery(): boolean {
    const { seen, sends } = this;
    const mayHaveLeftUnread = seen.has('gap') || this.wentBySocket || (sends.length === 0 && seen.has('afterDraft'));
    return this.recording && seen.has('armed') && !mayHaveLeftUnread && sends.every(isRejected);
  }

  /** Whether more may yet come, in a format that we know or not. */
  get isOpen(): boolean {
    const { status } = this.reading;
    if (status === 'elsewhere' || status === 'streaming') return true;
    return status === 'silent' && this.recording && this.sends.some(mayBringMore);
  }

  get flow(): Flow {
    const { status } = this.reading;
    if (status === 'elsewhere' || status === 'streaming') return 'running';
    if (status !== 'silent' || !this.recording) return 'unseen';
    const { flow, hasCandidates } = this.general;
    const send = this.accepted;
    // What is known to be the send brings the turn's text, whether or not that can be read.
    if (send?.isSure && !send.ended) return hasCandidates && flow === 'over' ? flow : 'running';
    return flow === 'unseen' && this.isOpen ? 'unsure' : flow;
  }

  get reading(): Reading {
    const send = this.accepted;
    if (!send?.message) return silence;
    const reading = send.reader.reading;
    const conversationId = reading.conversationId ?? send.message.conversationId;
    const unfinished = reading.status === 'streaming' || reading.status === 'elsewhere';
    // Only the site's own last event ends a message: a stream that stops short of it has been lost.
    const lost = unfinished && (!this.recording || (reading.status === 'streaming' && send.ended));
    return { ...reading, conversationId, status: send.torn || lost ? 'silent' : reading.status };
  }

  private take(event: TrafficEvent): void {
    this.seen.add(event.kind);
    this.unread.push(event);
    this.unreadChars += 'bytes' in event ? event.bytes.length : 0;
    if (this.unreadChars > MAX_UNREAD_CHARS) this.passOnUnread();
    if (event.kind === 'request') return this.begin(event);
    if ('id' in event) this.unanswered.delete(event.id);
    if (event.kind === 'frame')
      return event.isText ? this.takeFrame(Buffer.from(event.bytes, 'base64').toString()) : undefined;
    if (event.kind === 'reset') for (const send of this.sends) send.ended = true;
    const { accepted } = this;
    const isSocketLost =
      event.kind === 'reset' ||
      event.kind === 'socketClosed' ||
      (event.kind === 'torn' && !this.requestIds.has(event.id));
    if (accepted && isSocketLost) accepted.torn ||= accepted.reader.reading.status === 'elsewhere';

    const send = 'id' in event ? this.byRequest.get(event.id) : undefined;
    if (!send) return;
    if (event.kind === 'response') Object.assign(send, { status: event.status, isSized: event.isSized });
    else if (event.kind === 'end') send.ended = true;
    else if (event.kind === 'torn') send.torn = true;
    else if (event.kind === 'data') this.takeData(send, event.bytes);
  }

  private passOnUnread(): void {
    for (const event of this.unread.splice(0)) this.generalWitness.take(event);
    this.unreadChars = 0;
  }

  private takeData(send: Send, bytes: string): void {
    const text = send.decoder.decode(Buffer.from(bytes, 'base64'), { stream: true });
    if (isAccepted(send)) send.reader.data(text);
    else send.rejection = (send.rejection + text).slice(0, MAX_REJECTION_CHARS);
  }

  private takeFrame(text: string): void {
    if (!this.accepted?.message && this.earlyFrames.length < MAX_EARLY_FRAMES) this.earlyFrames.push(text);
    for (const { reader } of this.sends) reader.frame(text);
  }

  private begin({ id, method, url, body }: TrafficEvent & { kind: 'request' }): void {
    this.requestIds.add(id);
    this.unanswered.add(id);
    if (body === undefined) return;
    const { wire } = this.provider;
    const reader = wire.createReader();
    for (const text of this.earlyFrames) reader.frame(text);
    const message = wire.readSend({ method, url, body });
    this.byRequest.set(id, {
      message,
      isSure: !!message || (!!wire.sendPath && new RegExp(wire.sendPath).test(new URL(url).pathname)),
      status: null,
      ended: false,
      isSized: false,
      torn: false,
      rejection: '',
      reader,
      decoder: new TextDecoder(),
    });
  }
}
