import type { TrafficEvent } from '../../browser/traffic.ts';
import { readSend } from './reader.ts';
import type { Outgoing, SentMessage, Wire } from './types.ts';
import { isSuccess } from './stream-follower.ts';

const MAX_REJECTION_BYTES = 4000;
/** A time-out, and a call that was cancelled (gRPC and Connect). The site may have acted on either. */
const INTERRUPTED = [408, 499];

/** A send in the site's own format. `id` names its request or its socket. */
export interface KnownSend {
  id: string;
  message: SentMessage;
  outgoing: Outgoing;
}

/** An HTTP request that carried the prompt. */
export interface Send {
  /** Null if the request's format is not one that we know. */
  known: KnownSend | null;
  /** Known, by its format or its path, to be the send itself rather than a draft being saved or a title being made. */
  isSure: boolean;
  status: number | null;
  ended: boolean;
  isSized: boolean;
  /** The start of the reply, if that is no success. */
  rejection: Buffer;
}

const isAccepted = ({ status }: Send): boolean => isSuccess(status);
const isRejected = ({ status }: Send): boolean =>
  status !== null && status >= 400 && status < 500 && !INTERRUPTED.includes(status);

/** Everything that carried the prompt after the click, and what the site's servers said to it. */
export class Sends {
  private readonly byRequest = new Map<string, Send>();
  private readonly seen = new Set<TrafficEvent['kind']>();
  private knownFrame: KnownSend | undefined;
  private hasSentOurPrompt = false;

  constructor(
    private readonly wire: Wire,
    private readonly nonce: string,
  ) {}

  get requests(): Send[] {
    return [...this.byRequest.values()];
  }

  /** The prompt has left by a socket, which has no status by which to accept or refuse it. */
  get wentBySocket(): boolean {
    return this.seen.has('frameSent');
  }

  /** The page that sent has been left or reloaded since. */
  get wasPageLeft(): boolean {
    return this.seen.has('reset');
  }

  /** The request that the site answered with success: one that we know, if there is one. */
  get accepted(): Send | undefined {
    const { requests } = this;
    const accepted = requests.filter(isAccepted);
    const sure = accepted.findLast(({ known }) => known) ?? accepted.findLast(({ isSure }) => isSure);
    // If it cannot be told which request was the send, none may be in doubt.
    return sure ?? (accepted.length === requests.length ? accepted.at(-1) : undefined);
  }

  /** The send whose reply the site's parser can read. */
  get known(): KnownSend | undefined {
    return this.accepted?.known ?? this.knownFrame;
  }

  /** Every send that left was seen, and was refused. True too if none left. */
  get wereAllRejected(): boolean {
    const { seen, requests } = this;
    const mayHaveLeftUnread = seen.has('gap') || this.wentBySocket || (requests.length === 0 && seen.has('afterDraft'));
    return seen.has('armed') && !mayHaveLeftUnread && requests.every(isRejected);
  }

  /** Chrome may never report the end of a reply that the page does not read, such as one to a request for a title. */
  get mayBringMore(): boolean {
    return this.requests.some(({ ended, isSure, isSized }) => !ended && (isSure || !isSized));
  }

  take(event: TrafficEvent): void {
    this.seen.add(event.kind);
    if (event.kind === 'reset') for (const send of this.requests) send.ended = true;
    if (event.kind === 'request') return this.begin(event);
    if (event.kind === 'frameSent')
      this.knownFrame = this.recognise(event.id, { via: 'socket', body: bytesOf(event.body) }) ?? this.knownFrame;

    const send = 'id' in event ? this.byRequest.get(event.id) : undefined;
    if (!send) return;
    if (event.kind === 'response') Object.assign(send, { status: event.status, isSized: event.isSized });
    else if (event.kind === 'end') send.ended = true;
    else if (event.kind === 'data' && !isAccepted(send))
      send.rejection = Buffer.concat([send.rejection, bytesOf(event.bytes)]).subarray(0, MAX_REJECTION_BYTES);
  }

  private recognise(id: string, outgoing: Outgoing): KnownSend | null {
    const message = readSend(this.wire, outgoing);
    const isOurPrompt = !!message?.text.includes(this.nonce);
    // Some sites send the whole history each time, so a person's next message carries the nonce too.
    if (!message || (this.hasSentOurPrompt && !isOurPrompt)) return null;
    this.hasSentOurPrompt = isOurPrompt;
    return { id, message, outgoing };
  }

  private begin({ id, method, url, body }: TrafficEvent & { kind: 'request' }): void {
    if (body === undefined) return;
    const { sendPath } = this.wire;
    const known = this.recognise(id, { via: 'http', method, url, body: bytesOf(body) });
    const isSure = !!known || (!!sendPath && new RegExp(sendPath).test(new URL(url).pathname));
    this.byRequest.set(id, { known, isSure, status: null, ended: false, isSized: false, rejection: Buffer.alloc(0) });
  }
}

const bytesOf = (base64 = ''): Buffer => Buffer.from(base64, 'base64');
