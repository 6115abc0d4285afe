import { unzipSync } from 'node:zlib';
import type { CdpClient, CdpMessage, Payload } from '../cdp.ts';
import type { TrafficEvent, TrafficFilter } from '../traffic.ts';

const MAX_RECORDED_CHARS = 48 * 1024 * 1024;
/** Bytes that are not text, or a run of base64 that is long enough for the sentinel's line. */
const OPAQUE = /\uFFFD|[\w+/-]{120}/;
const BUFFERS = { maxTotalBufferSize: 64 * 1024 * 1024, maxResourceBufferSize: 32 * 1024 * 1024, maxPostDataSize: 0 };

/** A request whose reply we collect before we know whether it is ours: by then the reply might be over. */
interface Exchange {
  id: string;
  sessionId: string;
  /** Its events, until its body has been read; then they go straight to the log. */
  held: TrafficEvent[] | undefined;
  decoder: TextDecoder;
  streaming: Promise<boolean>;
  bytesBeforeStreaming: number;
  /** Chunks that overtook the reply with the stream's start, as they can through an extension. */
  overtaking: string[] | undefined;
  charset: string;
  isOver?: boolean;
}

/**
 * Records the traffic of one send, and only observes. It lives in the hub, on a session of its own, because a detach
 * loses a fetch in flight: this way the stream survives the death of a worker.
 */
export class Recorder {
  private readonly log: TrafficEvent[] = [];
  private readonly exchanges = new Map<string, Exchange>();
  private readonly sessions: Set<string>;
  private readonly unread = new Set<Promise<void>>();
  private readonly stopListening: () => void;
  private chars = 0;
  private onEvent: (() => void) | undefined;

  private constructor(
    private readonly cdp: CdpClient,
    private readonly sessionId: string,
    private readonly filter: TrafficFilter,
  ) {
    this.sessions = new Set([sessionId]);
    this.stopListening = cdp.listen((event) => this.receive(event));
  }

  static async start(cdp: CdpClient, targetId: string, filter: TrafficFilter): Promise<Recorder> {
    const { sessionId } = await cdp.call('Target.attachToTarget', { targetId, flatten: true });
    const recorder = new Recorder(cdp, sessionId, filter);
    const workers = {
      autoAttach: true,
      waitForDebuggerOnStart: true,
      flatten: true,
      filter: [{ type: 'worker' }, { type: 'iframe' }],
    };
    await Promise.all([
      cdp.call('Network.enable', BUFFERS, sessionId),
      cdp.call('Page.enable', {}, sessionId),
      cdp.call('Target.setAutoAttach', workers, sessionId),
    ]).catch((error: unknown) => {
      recorder.stop();
      throw error;
    });
    return recorder;
  }

  /** The events from `from` on, once every request seen so far has been judged. `onEvent` is told of the next. */
  async read(from: number, onEvent: () => void): Promise<TrafficEvent[]> {
    await Promise.all(this.unread);
    this.onEvent = onEvent;
    return this.log.slice(from);
  }

  get isRecording(): boolean {
    return !this.cdp.ended.aborted && this.sessions.size > 0;
  }

  /** It detaches, since a session that is not listened to would leave the page's new workers waiting. */
  stop(): void {
    this.sessions.clear();
    this.stopListening();
    this.cdp.tell('Target.detachFromTarget', { sessionId: this.sessionId });
  }

  private record(event: TrafficEvent): void {
    if ('text' in event) this.chars += event.text.length;
    if (this.chars <= MAX_RECORDED_CHARS) this.log.push(event);
    else if (this.isRecording) this.stop();
    this.onEvent?.();
    this.onEvent = undefined;
  }

  private note(exchange: Exchange, event: TrafficEvent): void {
    if (exchange.held) exchange.held.push(event);
    else this.record(event);
  }

  private noteBytes(exchange: Exchange, base64: string): void {
    const text = exchange.decoder.decode(Buffer.from(base64, 'base64'), { stream: true });
    if (text) this.note(exchange, { kind: 'data', id: exchange.id, text });
  }

  private receive({ method, params, sessionId = '' }: CdpMessage): void {
    if (method === 'Target.detachedFromTarget' && params.sessionId === this.sessionId) return this.stop();
    if (!this.sessions.has(sessionId)) return;
    const exchange = this.exchanges.get(params?.requestId);
    switch (method) {
      case 'Target.attachedToTarget':
        this.sessions.add(params.sessionId);
        this.cdp.tell('Network.enable', BUFFERS, params.sessionId);
        return this.cdp.tell('Runtime.runIfWaitingForDebugger', {}, params.sessionId);
      case 'Target.detachedFromTarget':
        return void this.sessions.delete(params.sessionId);
      case 'Page.frameNavigated':
        return params.frame.parentId ? undefined : this.leaveDocument();
      case 'Network.requestWillBeSent':
        return exchange ? undefined : this.begin(params, sessionId);
      case 'Network.responseReceived': {
        if (!exchange) return;
        const { charset, status, headers } = params.response;
        exchange.charset = charset;
        const isSized = Object.keys(headers).some((name) => name.toLowerCase() === 'content-length');
        return this.note(exchange, { kind: 'response', id: exchange.id, status, isSized });
      }
      case 'Network.dataReceived':
        if (exchange && params.data === undefined) exchange.bytesBeforeStreaming += params.dataLength;
        if (!exchange || !params.data) return;
        return exchange.overtaking ? void exchange.overtaking.push(params.data) : this.noteBytes(exchange, params.data);
      case 'Network.loadingFinished':
      case 'Network.loadingFailed':
        return exchange && void this.finish(exchange);
      case 'Network.webSocketFrameSent': {
        // A send by socket has no reply by which it could be known as rejected.
        const { opcode, payloadData } = params.response;
        return opcode !== 1 || payloadData.includes(this.filter.nonce) ? this.record({ kind: 'gap' }) : undefined;
      }
      case 'Network.webSocketFrameReceived':
        return this.record({ kind: 'frame', text: params.response.payloadData });
      case 'Network.webSocketClosed':
        return this.record({ kind: 'socketClosed' });
    }
  }

  /** Chrome does not always say that a request or a socket died with its document. */
  private leaveDocument(): void {
    for (const exchange of this.exchanges.values())
      if (!exchange.isOver) this.note(exchange, { kind: 'end', id: exchange.id });
    this.record({ kind: 'socketClosed' });
  }

  private begin({ requestId: id, request }: Payload, sessionId: string): void {
    const { method, url, hasPostData } = request;
    const mayCarryNonce = hasPostData || method === 'POST' || url.includes(this.filter.nonce);
    if (!mayCarryNonce || this.filter.ignoredPaths.some((path) => new URL(url).pathname.startsWith(path))) return;

    const streaming = this.cdp.call('Network.streamResourceContent', { requestId: id }, sessionId).then(
      ({ bufferedData }) => {
        // An overflowing buffer drops the start without a word.
        if (Buffer.byteLength(bufferedData, 'base64') < exchange.bytesBeforeStreaming)
          this.note(exchange, { kind: 'torn', id });
        for (const chunk of [bufferedData, ...exchange.overtaking!]) this.noteBytes(exchange, chunk);
        exchange.overtaking = undefined;
        return true;
      },
      () => false,
    );
    const exchange: Exchange = {
      id,
      sessionId,
      held: [],
      decoder: new TextDecoder(),
      streaming,
      bytesBeforeStreaming: 0,
      overtaking: [],
      charset: '',
    };
    this.exchanges.set(id, exchange);

    const judged = (hasPostData ? this.readBody(exchange, request) : Promise.resolve('')).then((body) => {
      this.unread.delete(judged);
      const bearing = body === undefined ? 'unknown' : this.bearingOf(url, body);
      if (bearing === 'unknown') this.record({ kind: 'gap' });
      if (body === undefined || bearing !== 'ours') return void this.exchanges.delete(id);
      const held = exchange.held ?? [];
      exchange.held = undefined;
      for (const event of [{ kind: 'request', id, method, url, body } as const, ...held]) this.record(event);
    });
    this.unread.add(judged);
  }

  /** A send in a format that we do not know may hide its nonce. */
  private bearingOf(url: string, body: string): 'ours' | 'other' | 'unknown' {
    const { nonce, sendPath } = this.filter;
    if ((url + body).includes(nonce)) return 'ours';
    if (sendPath === null) return OPAQUE.test(body) ? 'unknown' : 'other';
    return new RegExp(sendPath).test(new URL(url).pathname) ? 'unknown' : 'other';
  }

  private async readBody({ id, sessionId }: Exchange, request: Payload): Promise<string | undefined> {
    try {
      const { postData, base64Encoded } = await this.cdp.call(
        'Network.getRequestPostData',
        { requestId: id },
        sessionId,
      );
      const bytes = Buffer.from(postData, base64Encoded ? 'base64' : 'utf8');
      return (new Headers(request.headers).has('content-encoding') ? unzipSync(bytes) : bytes).toString();
    } catch {
      return undefined;
    }
  }

  private async finish(exchange: Exchange): Promise<void> {
    const { id, sessionId } = exchange;
    exchange.isOver = true;
    if (!(await exchange.streaming)) {
      // It was over before we asked. Chrome still has it, but reads an event stream with no charset as windows-1252.
      const reply = await this.cdp.call('Network.getResponseBody', { requestId: id }, sessionId).catch(() => undefined);
      if (reply?.base64Encoded) this.noteBytes(exchange, reply.body);
      else if (reply && (/utf-?8/i.test(exchange.charset) || /^\p{ASCII}*$/u.test(reply.body)))
        this.note(exchange, { kind: 'data', id, text: reply.body });
      else this.note(exchange, { kind: 'torn', id });
    }
    this.note(exchange, { kind: 'end', id });
    this.exchanges.delete(id);
  }
}
