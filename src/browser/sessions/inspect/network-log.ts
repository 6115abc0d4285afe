import type { Protocol } from 'devtools-protocol';
import { iso } from '../../../base/time.ts';
import * as limits from '../../../contract/page/inspect-limits.ts';
import type { BodyMode, BodyState, RequestDetail, SocketFrame } from '../../../contract/page/logs-views.ts';
import { perTab, type CommandTab } from '../command-tab.ts';
import { cameFrom } from '../provenance.ts';
import { RingBuffer } from './ring-buffer.ts';
import { secretsOf, type HeaderMap } from './redactor.ts';
import type { CdpEvent } from '../../cdp-types.ts';

/** A request and its response, before secrets are removed and the body is decoded. */
export type Exchange = Omit<RequestDetail, 'body' | 'body_encoding'> & { body: Buffer | null };

/** A request and its redirects, each a hop. Raw headers come in separate events, before or after their hop's. */
interface Chain {
  hops: Exchange[];
  sent: HeaderMap[];
  received: HeaderMap[];
  clock: number;
}

type LoadingEnd = Pick<Protocol.Network.LoadingFinishedEvent, 'requestId' | 'timestamp'> & { errorText?: string };

const TEXT_TYPE = /^text\/|json|xml|javascript|x-www-form-urlencoded|graphql/;
/** The types whose bodies are skipped by default, since they would crowd out the page's data. */
const ASSETS = ['script', 'stylesheet', 'image', 'font', 'media'];

export const isText = ({ mime_type }: Exchange): boolean => TEXT_TYPE.test(mime_type ?? '');

function initiatorOf({ stack, url, lineNumber }: Partial<Protocol.Network.Initiator> = {}): string | null {
  const frame = stack?.callFrames.find((one) => one.url) ?? { url, lineNumber };
  return frame.url ? `${frame.url.slice(0, limits.MAX_URL_CHARS)}:${(frame.lineNumber ?? 0) + 1}` : null;
}

const lowerCased = (headers: HeaderMap = {}): HeaderMap =>
  Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));

/**
 * A tab's traffic, from the events that Playwright has asked for. Not through its Response objects, which know no
 * initiator, and fetch a body again if Chrome has none.
 */
export class NetworkLog extends RingBuffer<Exchange> {
  readonly frames = new RingBuffer<SocketFrame>(limits.MAX_SOCKET_FRAMES);
  readonly since = new Date().toISOString();
  policy = { mode: 'text' as BodyMode, perBody: limits.BODY_BYTES, perTab: limits.TAB_BODY_BYTES };
  bodyBytes = 0;
  private readonly chains = new Map<string, Chain>();
  private readonly sockets = new Map<string, string>();
  private readonly reading = new Set<Promise<void>>();
  private count = 0;
  /** The main frame's address, as of the event at hand. Playwright's own may lag behind. */
  private pageUrl: string;

  constructor(private readonly tab: CommandTab) {
    super(limits.MAX_REQUESTS);
    this.pageUrl = tab.page.url();
    tab.listen((event) => {
      if (event.method.startsWith('Network.')) this.receive(event);
      else if (event.method === 'Page.frameNavigated' && event.params.frame.id === tab.targetId)
        this.pageUrl = event.params.frame.url;
    });
  }

  /** Waits until the bodies of the finished requests have been read. */
  async settled(): Promise<void> {
    if (!this.tab.dialog) await Promise.all(this.reading);
  }

  override clear(): void {
    super.clear();
    this.frames.clear();
    this.chains.clear();
    this.bodyBytes = 0;
  }

  private receive({ method, params, sessionId }: CdpEvent): void {
    const chain = params && 'requestId' in params ? this.chains.get(params.requestId ?? '') : undefined;
    const exchange = chain?.hops.at(-1);
    switch (method) {
      case 'Network.requestWillBeSent':
        return this.begin(params);
      case 'Network.requestWillBeSentExtraInfo':
        return this.addWireHeaders(params.requestId, params.headers, 'sent');
      case 'Network.responseReceivedExtraInfo':
        return this.addWireHeaders(params.requestId, params.headers, 'received');
      case 'Network.responseReceived':
        return exchange && this.answer(chain!, params.response, params.timestamp);
      case 'Network.dataReceived':
        if (exchange) exchange.bytes += params.dataLength;
        return;
      case 'Network.loadingFinished':
      case 'Network.loadingFailed':
        return exchange && this.finish(chain!, params, sessionId);
      case 'Network.webSocketCreated':
        return void this.sockets.set(params.requestId, params.url.slice(0, limits.MAX_URL_CHARS));
      case 'Network.webSocketClosed':
        return void this.sockets.delete(params.requestId);
      case 'Network.webSocketFrameSent':
      case 'Network.webSocketFrameReceived':
        return this.addFrame(params, method.endsWith('Sent') ? 'sent' : 'received');
    }
  }

  private chainOf(requestId: string): Chain {
    if (!this.chains.has(requestId)) this.chains.set(requestId, { hops: [], sent: [], received: [], clock: 0 });
    if (this.chains.size > limits.MAX_REQUESTS) this.chains.delete(this.chains.keys().next().value!);
    return this.chains.get(requestId)!;
  }

  private begin(event: Protocol.Network.RequestWillBeSentEvent): void {
    const { requestId, request, redirectResponse, timestamp } = event;
    if (!/^https?:/.test(request.url)) return;
    const chain = this.chainOf(requestId);
    const last = chain.hops.at(-1);
    if (last && !redirectResponse) return;
    if (last && redirectResponse) {
      this.answer(chain, redirectResponse, timestamp);
      Object.assign(last, { duration_ms: last.wait_ms, body_state: 'complete' });
      this.announce(last);
    }
    secretsOf(this.tab).learnUrl(request.url);
    secretsOf(this.tab).learnHeaders(request.headers);
    const exchange: Exchange = {
      id: `req-${++this.count}`,
      time: iso(Math.round(event.wallTime * 1000)),
      method: request.method,
      url: request.url.slice(0, limits.MAX_URL_CHARS),
      type: (event.type ?? 'other').toLowerCase(),
      status: null,
      failure: null,
      bytes: 0,
      duration_ms: null,
      initiator: initiatorOf(event.initiator),
      status_text: '',
      protocol: '',
      mime_type: null,
      wait_ms: null,
      request_headers: lowerCased(chain.sent[chain.hops.length] ?? request.headers),
      request_body: this.policy.mode === 'none' ? null : (request.postData?.slice(0, this.policy.perBody) ?? null),
      response_headers: {},
      body: null,
      body_state: 'pending',
    };
    const isNextPage = event.type === 'Document' && event.frameId === this.tab.targetId;
    chain.hops.push(cameFrom(exchange, isNextPage ? [request.url] : [request.url, event.documentURL, this.pageUrl]));
    chain.clock = timestamp;
    const oldest = this.add(exchange);
    if (oldest) this.dropBodies(oldest);
    this.account(exchange.request_body?.length ?? 0);
  }

  private addWireHeaders(requestId: string, headers: HeaderMap, side: 'sent' | 'received'): void {
    secretsOf(this.tab).learnHeaders(headers);
    const chain = this.chainOf(requestId);
    const hop = chain.hops[chain[side].push(headers) - 1];
    if (hop) hop[side === 'sent' ? 'request_headers' : 'response_headers'] = lowerCased(headers);
  }

  private answer({ hops, received, clock }: Chain, response: Protocol.Network.Response, timestamp: number): void {
    const { status, statusText: status_text, mimeType: mime_type, protocol = '', headers } = response;
    const response_headers = lowerCased(received[hops.length - 1] ?? headers);
    const wait_ms = Math.max(0, Math.round((timestamp - clock) * 1000));
    Object.assign(hops.at(-1)!, { status, status_text, mime_type, protocol, response_headers, wait_ms });
  }

  private finish({ hops, clock }: Chain, { requestId, timestamp, errorText }: LoadingEnd, sessionId?: string): void {
    const exchange = hops.at(-1)!;
    if (exchange.duration_ms !== null) return;
    exchange.duration_ms = Math.max(exchange.wait_ms ?? 0, Math.round((timestamp - clock) * 1000));
    exchange.failure = errorText ?? null;
    // The body is read now, since Chrome forgets a document's bodies when the tab leaves it.
    const read = this.readBody(exchange, requestId, sessionId).then((state) => {
      exchange.body_state = state;
      this.reading.delete(read);
      this.account(exchange.body?.length ?? 0);
      this.announce(exchange);
    });
    this.reading.add(read);
  }

  private async readBody(exchange: Exchange, requestId: string, sessionId?: string): Promise<BodyState> {
    const { mode, perBody } = this.policy;
    if (exchange.status === null) return 'unavailable';
    if (mode === 'none' || (mode === 'text' && (!isText(exchange) || ASSETS.includes(exchange.type)))) return 'skipped';
    if (exchange.bytes > limits.MAX_BODY_BYTES) return 'too_large';
    const reply = await this.tab.send('Network.getResponseBody', { requestId }, sessionId).catch(() => undefined);
    if (!reply) return exchange.bytes === 0 && !exchange.failure ? 'complete' : 'unavailable';
    if (!this.items.includes(exchange)) return 'evicted';
    const whole = Buffer.from(reply.body, reply.base64Encoded ? 'base64' : 'utf8');
    // This copies the bytes, since a view would keep the whole body in memory.
    exchange.body = Buffer.from(whole.subarray(0, perBody));
    return whole.length > perBody ? 'truncated' : 'complete';
  }

  private account(bytes: number): void {
    this.bodyBytes += bytes;
    for (const exchange of this.items) {
      if (this.bodyBytes <= this.policy.perTab) return;
      this.dropBodies(exchange);
    }
  }

  private dropBodies(exchange: Exchange): void {
    this.bodyBytes -= (exchange.body?.length ?? 0) + (exchange.request_body?.length ?? 0);
    if (exchange.body) exchange.body_state = 'evicted';
    exchange.body = exchange.request_body = null;
  }

  private addFrame(event: Protocol.Network.WebSocketFrameSentEvent, direction: SocketFrame['direction']): void {
    const { opcode, payloadData } = event.response;
    const text =
      opcode === 1
        ? payloadData.slice(0, limits.MAX_FRAME_CHARS)
        : `(${Buffer.byteLength(payloadData, 'base64')} bytes, not text)`;
    const url = this.sockets.get(event.requestId) ?? null;
    this.frames.add(cameFrom({ time: iso(Date.now()), direction, url, text }, [url ?? '', this.pageUrl]));
  }
}

export const networkOf = perTab((tab) => new NetworkLog(tab));
