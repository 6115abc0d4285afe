import type { Round } from '../../machines/round/record.ts';
import { closedAnswer, nonceOf } from '../../machines/round/sentinel.ts';
import type { HubConnection } from '../../src/browser/hub/client.ts';
import { isHoldingText, noticeAsAnswer } from '../../src/browser/injected/chat/notices.ts';
import type { TrafficEvent, TrafficFilter } from '../../src/browser/traffic.ts';
import type { Flow } from '../../src/providers/general/channel.ts';
import { GeneralWitness } from '../../src/providers/general/witness.ts';
import type { Provider } from '../../src/providers/provider.ts';
import { emptyReading, unrecognised } from '../../src/providers/wire/reader.ts';
import type { Reading, ReplyStatus, SentMessage } from '../../src/providers/wire/types.ts';
import { Sends, type KnownSend } from '../../src/providers/wire/sends.ts';
import { StreamFollower } from '../../src/providers/wire/stream-follower.ts';

/** How much traffic, in base64, may wait for the general witness. That is slow, and a known format seldom needs it. */
const MAX_UNREAD_CHARS = { unknownFormat: 8 * 1024 * 1024, knownFormat: 48 * 1024 * 1024 };
/** A stored conversation is believed only where it shows how the answer ended. */
const STORED_ENDINGS: ReplyStatus[] = ['finished', 'cut_off', 'stopped', 'refused'];

/** The site's stream is being read, and has not ended. */
export const isStreaming = ({ status }: Reading): boolean => status === 'streaming' || status === 'handed_off';

/** The site's stream says nothing that can be used, so the general witness and the page decide. */
export const isSilent = ({ status }: Reading): boolean => status === 'waiting' || status === 'unrecognised';

/** What the page's own traffic says about one round: the hub's recording, read in the site's format or else in a general way. */
export class NetworkWitness {
  readonly sends: Sends;
  /** Follows the reply to the known send. */
  private reply: { send: KnownSend; follower: StreamFollower } | undefined;
  /** Follows the stored conversation of the page that was loaded last. */
  private stored: StreamFollower;
  private readonly generalWitness: GeneralWitness;
  /** Events that the general witness has yet to read. It reads nothing while the site's own format will do. */
  private readonly unread: TrafficEvent[] = [];
  private readonly filter: TrafficFilter;
  private readonly latchId: string | null;
  private readonly sentinel: string;
  private readonly unanswered = new Set<string>();
  private requestCount = 0;
  private unreadChars = 0;
  private eventsRead = 0;
  private recording = true;
  /** A status that the page has shown to be wrong. */
  private distrusted: ReplyStatus | undefined;

  constructor(
    private readonly hub: Pick<HubConnection, 'ask'>,
    private readonly provider: Provider,
    { latchId, request: { sentinel } }: Round,
  ) {
    const { ignoredPaths, sendPath } = provider.wire;
    this.filter = { nonce: nonceOf(sentinel), ignoredPaths, sendPath };
    this.latchId = latchId;
    this.sentinel = sentinel;
    this.sends = new Sends(provider.wire, this.filter.nonce);
    this.stored = this.followStored();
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

  /** Reads what has been recorded since the last call. */
  async update(): Promise<this> {
    const events = await this.eventsFrom(this.eventsRead);
    this.eventsRead += events.length;
    for (const event of events) this.take(event);
    const send = this.sends.known;
    if (send && send !== this.reply?.send) await this.followReply(send);
    this.reply?.follower.endBatch();
    if (this.unreadChars > MAX_UNREAD_CHARS[isSilent(this.reading) ? 'unknownFormat' : 'knownFormat'])
      this.passOnUnread();
    // Chrome may never report the end of a reply that the page does not read.
    if (this.reply?.follower.ignoresSendReply) this.sends.take({ kind: 'end', id: this.reply.send.id });
    return this;
  }

  /** Treats the reading as unrecognised for as long as it keeps its present status, so that a late end mark still counts. */
  distrustReading(): void {
    this.distrusted = this.reading.status;
  }

  /** Whether the hub still records this tab. A restart of the hub, or a cut link, ends a recording. */
  get isRecording(): boolean {
    return this.recording;
  }

  get general(): GeneralWitness {
    this.passOnUnread();
    return this.generalWitness;
  }

  /** How many requests the page's scripts have made, and whether any has yet to be answered. */
  get requests(): { count: number; arePending: boolean } {
    return { count: this.requestCount, arePending: this.unanswered.size > 0 };
  }

  /** The send that the site has taken, if its format is known. Over a socket, only a reply shows that it was taken. */
  get sentMessage(): SentMessage | undefined {
    const { send, follower } = this.reply ?? {};
    return follower && (send!.outgoing.via === 'http' || !isSilent(follower.reading)) ? send!.message : undefined;
  }

  /** Whether the recording proves that no send can have landed. */
  get showsNoDelivery(): boolean {
    return this.recording && this.sends.wereAllRejected;
  }

  /** The send and its reply were recorded from start to end, and still gave no answer in the site's own format. */
  get hasFailedToRead(): boolean {
    const { reading, sends } = this;
    if (reading.status === 'unrecognised' || (reading.status === 'no_text' && !reading.text)) return true;
    return isSilent(reading) && this.recording && !sends.wasPageLeft && (sends.wentBySocket || !!sends.accepted);
  }

  /** Whether more may yet come, in a format that we know or not. */
  get isOpen(): boolean {
    const { reading } = this;
    return isStreaming(reading) || (isSilent(reading) && this.recording && this.sends.mayBringMore);
  }

  get flow(): Flow {
    const { reading } = this;
    if (isStreaming(reading)) return 'running';
    if (!isSilent(reading) || !this.recording) return 'unseen';
    const { flow, hasCandidates } = this.general;
    const send = this.sends.accepted;
    // What is known to be the send brings the turn's text, whether or not that can be read.
    if (send?.isSure && !send.ended) return hasCandidates && flow === 'over' ? flow : 'running';
    return flow === 'unseen' && this.isOpen ? 'unsure' : flow;
  }

  /** What the reply says or, where that cannot be used, the stored conversation. Its status is never `closed`. */
  get reading(): Reading {
    const live = this.reply ? this.usable(this.reply.follower) : emptyReading;
    const stored = isSilent(live) ? this.usable(this.stored) : emptyReading;
    const reading = STORED_ENDINGS.includes(stored.status) ? stored : live;
    return { ...reading, conversationId: reading.conversationId ?? this.sentMessage?.conversationId ?? null };
  }

  /** A follower's reading, with `waiting` for a stream that stopped short of its end or that holds no real answer. */
  private usable({ reading, isConnected }: StreamFollower): Reading {
    if (reading.status === this.distrusted) return unrecognised;
    if (reading.status === 'closed')
      return { ...reading, status: closedAnswer(reading.text, this.sentinel) === null ? 'waiting' : 'finished' };
    if (reading.status === 'finished' && this.isSiteNotice(reading.text)) return { ...reading, status: 'waiting' };
    return !isStreaming(reading) || (this.recording && isConnected) ? reading : { ...reading, status: 'waiting' };
  }

  /** Some sites send an error, or "check back later", as an ordinary answer. The page's rules deal with those. */
  private isSiteNotice(text: string): boolean {
    const { page } = this.provider;
    if (text.includes(this.filter.nonce)) return false;
    return !!noticeAsAnswer(page, text) || page.layouts.some(({ holdingText }) => isHoldingText(holdingText, text));
  }

  private async eventsFrom(from: number): Promise<TrafficEvent[]> {
    const { events, recording } = await this.hub.ask('Surf.traffic', {
      from,
      nonce: this.filter.nonce,
      latchId: this.latchId,
    });
    this.recording = recording;
    return events;
  }

  /** Reads the recording again from its start, since the reply may come on a source that is older than the send. */
  private async followReply(send: KnownSend): Promise<void> {
    const { id, message, outgoing } = send;
    const follower = new StreamFollower(() => this.provider.wire.parseReply(message, outgoing), {
      id,
      via: outgoing.via,
    });
    for (const event of (await this.eventsFrom(0)).slice(0, this.eventsRead)) follower.take(event);
    this.reply = { send, follower };
  }

  private followStored(): StreamFollower {
    return new StreamFollower(() => this.provider.wire.parseStored((prompt) => prompt.includes(this.filter.nonce)));
  }

  private take(event: TrafficEvent): void {
    this.sends.take(event);
    this.reply?.follower.take(event);
    if (event.kind === 'reset') this.stored = this.followStored();
    else this.stored.take(event);

    if (event.kind === 'request') this.requestCount++;
    if (event.kind === 'request') this.unanswered.add(event.id);
    else if ('id' in event) this.unanswered.delete(event.id);

    this.unread.push(event);
    this.unreadChars += 'bytes' in event ? event.bytes.length : 0;
  }

  private passOnUnread(): void {
    for (const event of this.unread.splice(0)) this.generalWitness.take(event);
    this.unreadChars = 0;
  }
}
