import type { HubConnection } from '../../src/browser/hub/client.ts';
import type { TrafficEvent } from '../../src/browser/traffic.ts';
import {
  silence,
  type Provider,
  type Reading,
  type SentMessage,
  type StreamReader,
} from '../../src/providers/provider.ts';

const MAX_REJECTION_CHARS = 4000;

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
}

const isAccepted = ({ status }: Send): boolean => status !== null && status >= 200 && status < 300;
const isRejected = ({ status }: Send): boolean => status !== null && status >= 400 && status < 500 && status !== 408;
/** Chrome may never report the end of a reply that the page does not read, such as one to a request for a title. */
const mayBringMore = ({ ended, isSure, isSized }: Send): boolean => !ended && (isSure || !isSized);

/** What the page's own traffic says about one send: the hub's recording, read through the provider's formats. */
export class NetworkWitness {
  private readonly byRequest = new Map<string, Send>();
  /** A request is recorded only once its body has been read, and by then the socket may have begun its answer. */
  private readonly earlyFrames: string[] = [];
  private eventsRead = 0;
  private recording = true;
  private sawGap = false;

  constructor(
    private readonly hub: Pick<HubConnection, 'ask'>,
    private readonly provider: Provider,
    private readonly latchId: string | null,
  ) {}

  async update(): Promise<this> {
    const { events, recording } = await this.hub.ask('Surf.traffic', { from: this.eventsRead, latchId: this.latchId });
    this.eventsRead += events.length;
    this.recording = recording;
    for (const event of events) this.take(event);
    return this;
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
    return this.recording && !this.sawGap && this.sends.every(isRejected);
  }

  /** Whether more may yet come, in a format that we know or not. */
  get isOpen(): boolean {
    const { status } = this.reading;
    if (status === 'elsewhere' || status === 'streaming') return true;
    return status === 'silent' && this.recording && this.sends.some(mayBringMore);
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
    const send = 'id' in event ? this.byRequest.get(event.id) : this.accepted;
    if (event.kind === 'gap') this.sawGap = true;
    else if (event.kind === 'request') this.begin(event);
    else if (event.kind === 'frame') this.takeFrame(event.text);
    else if (!send) return;
    else if (event.kind === 'response') Object.assign(send, { status: event.status, isSized: event.isSized });
    else if (event.kind === 'end') send.ended = true;
    else if (event.kind === 'torn') send.torn = true;
    else if (event.kind === 'socketClosed') send.torn ||= send.reader.reading.status === 'elsewhere';
    else if (isAccepted(send)) send.reader.data(event.text);
    else send.rejection = (send.rejection + event.text).slice(0, MAX_REJECTION_CHARS);
  }

  private takeFrame(text: string): void {
    if (!this.accepted?.message) this.earlyFrames.push(text);
    for (const { reader } of this.sends) reader.frame(text);
  }

  private begin(request: TrafficEvent & { kind: 'request' }): void {
    const { wire } = this.provider;
    const reader = wire.createReader();
    for (const text of this.earlyFrames) reader.frame(text);
    const message = wire.readSend(request);
    this.byRequest.set(request.id, {
      message,
      isSure: !!message || (!!wire.sendPath && new RegExp(wire.sendPath).test(new URL(request.url).pathname)),
      status: null,
      ended: false,
      isSized: false,
      torn: false,
      rejection: '',
      reader,
    });
  }
}
