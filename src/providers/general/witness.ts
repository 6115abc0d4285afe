import type { TrafficEvent } from '../../browser/traffic.ts';
import type { Sink } from '../wire/types.ts';
import { Channel, type Flow } from './channel.ts';
import { framerFor, readTextFrame } from './framing.ts';
import { lettersOf, type Candidate } from './texts.ts';

/** A request whose reply is still open. */
interface Reply {
  channel: Channel;
  /** It carried the prompt. */
  isSend: boolean;
  /** It began after the click, in the page that was clicked. */
  isNew: boolean;
  mimeType?: string;
  framer?: Sink;
}

const STREAM_TYPE = /event-stream|ndjson|jsonl|json-seq|connect|grpc|octet-stream/;
/** The first of these that any channel shows is what the traffic says as a whole. */
const BY_CAUTION: Flow[] = ['running', 'unsure', 'closing', 'over'];

/** How many requests a page may make to tidy up after a turn. With more, it is polling. */
const MAX_CLOSING_REQUESTS = 5;

/** How many requests to one address since the click count as polling. */
const MIN_POLLS = 3;
const MAX_KEPT_CHARS = 32 * 1024 * 1024;
/** How much traffic may come, in base64, between two checks of that bound. */
const CHARS_BETWEEN_CHECKS = 256 * 1024;

const RUN_OF_LETTERS = /.{10}/gu;
const MAX_RUNS = 100;

const mayStream = ({ mimeType }: Reply): boolean => mimeType === undefined || STREAM_TYPE.test(mimeType);

/** Reads the traffic of a site whose format is not known: which texts in it end in the sentinel, and whether more may come. */
export class GeneralWitness {
  /** Rises whenever `candidates` may have changed. */
  revision = 0;
  private readonly channels: Channel[] = [];
  private readonly replies = new Map<string, Reply>();
  private readonly sockets = new Map<string, Channel>();
  private readonly socketsWithPrompt = new Set<Channel>();
  private readonly lastAtAddress = new Map<string, Channel>();
  private readonly requestsSinceClick = new Map<string, number>();
  private uncheckedChars = 0;
  private isAfterClick = false;
  private hasSendStreamEnded = false;
  private requestsSinceTurnStream = Infinity;

  constructor(private readonly sentinel: string) {}

  get flow(): Flow {
    const open = [...this.replies.values()].filter(({ channel }) => !channel.texts.hasEnding);
    const flows: Flow[] = this.answerChannels.map(({ flow }) => flow).filter((flow) => flow !== 'unseen');
    const sends = open.filter((reply) => reply.isSend && mayStream(reply));
    if (flows.length > 0) flows.push(...sends.map((): Flow => 'unsure'));
    else if (sends.some(({ mimeType }) => mimeType)) flows.push('running');
    else if (this.hasSendStreamEnded) flows.push(sends.length > 0 ? 'unsure' : 'over');
    else if (open.some((reply) => reply.isNew && mayStream(reply)) || this.hasOpenChannelWithPrompt)
      flows.push('unsure');
    return BY_CAUTION.find((flow) => flows.includes(flow)) ?? 'unseen';
  }

  /** A stream that had this turn's prompt or text in it has ended, and the page neither listens for more nor polls. */
  get hasNothingOpen(): boolean {
    const isListening =
      [...this.replies.values()].some(({ isNew }) => isNew) ||
      [...this.sockets.values()].some(({ state }) => state === 'open');
    return this.requestsSinceTurnStream <= MAX_CLOSING_REQUESTS && !isListening;
  }

  /** The page keeps asking for something, so the answer may come although no request is open just now. */
  get isPolling(): boolean {
    return [...this.requestsSinceClick.values()].some((count) => count >= MIN_POLLS);
  }

  get hasCandidates(): boolean {
    return this.answerChannels.length > 0;
  }

  get marksThinking(): boolean {
    return this.answerChannels.some(({ texts }) => texts.letters({ isThinking: true }));
  }

  /** Whether this prose on the page is no part of the answer: it came marked as thinking, or it is the page's own and never came. */
  rulesOut(prose: string): boolean {
    const letters = lettersOf(prose);
    if (this.answerChannels.some(({ texts }) => texts.letters({ isThinking: true }).includes(letters))) return true;
    // In the source, a link's address or a formula may stand between any two runs of it.
    const runs = letters.match(RUN_OF_LETTERS)?.slice(0, MAX_RUNS) ?? [letters];
    const said = this.channels.map(({ texts }) => texts.letters({ isThinking: false })).join('\n');
    return this.isWhole && !runs.some((run) => said.includes(run));
  }

  /** Whether this label, such as "Bot:", is the page's own: it is in no string, even with emphasis around its words. */
  neverSaid(label: string): boolean {
    const says = (text: string): boolean => text.replaceAll('*', '').includes(label);
    return this.isWhole && !this.channels.some(({ texts }) => texts.strings({ isThinking: false }).some(says));
  }

  candidates(opening: string): Candidate[] {
    return this.answerChannels.flatMap(({ texts }) => texts.candidates(opening));
  }

  take(event: TrafficEvent): void {
    if (event.kind === 'armed') this.isAfterClick = true;
    else if (event.kind === 'reset') this.loseAll();
    else if (event.kind === 'request') this.begin(event);
    else if (event.kind === 'frame') this.takeFrame(event);
    else if (event.kind === 'frameSent') this.socketsWithPrompt.add(this.socket(event.id));
    else if (event.kind === 'socketClosed') this.socket(event.id).state = 'ended';
    else if (event.kind === 'torn') this.tear(event.id);
    else if ('id' in event) this.takePartOfReply(event);
    if ('bytes' in event) this.uncheckedChars += event.bytes.length;
    if (this.uncheckedChars > CHARS_BETWEEN_CHECKS) this.limitMemory();
  }

  /** The channels on which a text has ended in the sentinel. */
  private get answerChannels(): Channel[] {
    return this.channels.filter(({ texts }) => texts.hasEnding);
  }

  /** Nothing on those channels has been missed or forgotten. */
  private get isWhole(): boolean {
    return this.answerChannels.every(({ texts }) => texts.isWhole);
  }

  private get hasOpenChannelWithPrompt(): boolean {
    const hasPrompt = (channel: Channel): boolean =>
      channel.texts.mentionsSentinel || this.socketsWithPrompt.has(channel);
    return this.channels.some((channel) => channel.isLasting && channel.state === 'open' && hasPrompt(channel));
  }

  /** Forgets the oldest channels' texts, those that have not ended in the sentinel first. */
  private limitMemory(): void {
    this.uncheckedChars = 0;
    let excess = this.channels.reduce((sum, { texts }) => sum + texts.keptChars, -MAX_KEPT_CHARS);
    if (excess <= 0) return;
    const rank = ({ texts, state }: Channel): number => (texts.hasEnding ? 2 : Number(state === 'open'));
    for (const { texts } of this.channels.toSorted((one, other) => rank(one) - rank(other))) {
      if (excess <= 0) break;
      excess -= texts.keptChars;
      texts.forget();
    }
    this.revision++;
  }

  private open(isLasting: boolean): Channel {
    const channel = new Channel(this.sentinel, isLasting);
    this.channels.push(channel);
    return channel;
  }

  private socket(id: string): Channel {
    return this.sockets.get(id) ?? this.sockets.set(id, this.open(true)).get(id)!;
  }

  /** Starts on a request. One to the same address as an ended reply continues its channel, as in polling or a reopened stream. */
  private begin({ id, method, url, body }: TrafficEvent & { kind: 'request' }): void {
    const [address, isSend] = [`${method} ${url}`, body !== undefined];
    const last = isSend ? undefined : this.lastAtAddress.get(address);
    const channel = last?.state === 'ended' ? last : this.open(false);
    channel.isLasting ||= channel === last;
    channel.state = 'open';
    this.requestsSinceTurnStream++;
    if (this.isAfterClick) this.requestsSinceClick.set(address, (this.requestsSinceClick.get(address) ?? 0) + 1);
    if (!isSend) this.lastAtAddress.set(address, channel);
    this.replies.set(id, { channel, isSend, isNew: this.isAfterClick });
  }

  private takePartOfReply(event: TrafficEvent & { id: string }): void {
    const reply = this.replies.get(event.id);
    if (!reply) return;
    const { channel } = reply;
    if (event.kind === 'response') {
      reply.mimeType = event.mimeType;
      // A stream that a page opens as it loads is there for every turn.
      channel.isLasting ||= !reply.isNew && mayStream(reply);
    } else if (event.kind === 'data') {
      const bytes = Buffer.from(event.bytes, 'base64');
      reply.framer ??= framerFor(reply.mimeType ?? '', bytes[0]!, (message) => channel.take(message));
      reply.framer.write(bytes);
    } else {
      reply.framer?.end?.();
      channel.state = 'ended';
      const wasStream = !!reply.framer && mayStream(reply);
      this.hasSendStreamEnded ||= wasStream && reply.isSend;
      if (wasStream && (reply.isSend || channel.texts.mentionsSentinel)) this.requestsSinceTurnStream = 0;
      this.replies.delete(event.id);
    }
    if (channel.texts.hasEnding) this.revision++;
  }

  private takeFrame({ id, bytes: base64, isText, at }: TrafficEvent & { kind: 'frame' }): void {
    const [channel, bytes] = [this.socket(id), Buffer.from(base64, 'base64')];
    if (isText) readTextFrame(bytes.toString(), (message) => channel.take(message));
    else channel.take({ label: '', value: bytes }, at);
    if (channel.texts.hasEnding) this.revision++;
  }

  private tear(id: string): void {
    const reply = this.replies.get(id);
    if (reply) reply.framer = undefined;
    (reply?.channel ?? this.sockets.get(id))?.texts.forget();
    this.revision++;
  }

  /** Marks the open channels as lost. Their texts may still be compared with the page, but say nothing of the turn's end. */
  private loseAll(): void {
    for (const channel of this.channels) channel.state = 'lost';
    this.replies.clear();
    this.requestsSinceClick.clear();
    [this.isAfterClick, this.hasSendStreamEnded, this.requestsSinceTurnStream] = [false, false, Infinity];
  }
}
