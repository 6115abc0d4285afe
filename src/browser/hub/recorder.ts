import type { Protocol } from 'devtools-protocol';
import type { CdpClient } from '../links/cdp-client.ts';
import type { TrafficEvent } from '../traffic.ts';
import { classifyOutgoing, inflated, type OutgoingKind } from './outgoing.ts';
import type { TrafficLog } from './traffic-log.ts';
import type { CdpEvent } from '../cdp-types.ts';

const BUFFERS = { maxTotalBufferSize: 64 * 1024 * 1024, maxResourceBufferSize: 32 * 1024 * 1024, maxPostDataSize: 0 };
/** The kinds of request by which a page's script talks to its site. */
const SCRIPTED = new Set(['Fetch', 'XHR', 'EventSource']);
const NEVER_AN_ANSWER = /^(image|audio|video|font)\/|javascript|wasm|css/;
const TEXT_FRAME = 1;

/** A request and its reply. */
interface Exchange {
  id: string;
  sessionId: string;
  /** Its events, until its body has been read; then they go straight to the log. */
  held: TrafficEvent[] | undefined;
  streaming: Promise<boolean>;
  bytesBeforeStreaming: number;
  /** Chunks that overtook the reply with the stream's start, as they can through an extension. */
  overtaking: string[] | undefined;
  response?: { charset: string; mimeType: string };
  /** Set when Chrome reports its end. It resolves once that end has been noted. */
  finishing?: Promise<void>;
}

/**
 * Records a tab's traffic for one round, on any host, and only observes. It lives in the hub, on a session of its own,
 * because a detach loses a fetch in flight: this way the stream survives the death of a worker.
 */
export class Recorder {
  private readonly exchanges = new Map<string, Exchange>();
  private readonly sessions: Set<string>;
  private readonly unread = new Set<Promise<void>>();
  /** For each session: resolves once all that its requests so far had received is in the log. */
  private readonly caughtUp = new Map<string, Promise<unknown>>();
  private readonly stopListening: () => void;
  /** Until the prompt is typed nothing can carry it, so bodies, which may be whole files, are not read. */
  readsOutgoing = false;
  /** Some pages pass the prompt to the site before the click, to keep it as a draft. */
  private siteHasPrompt = false;

  private constructor(
    private readonly cdp: CdpClient,
    readonly targetId: string,
    private readonly sessionId: string,
    private readonly log: TrafficLog,
  ) {
    this.sessions = new Set([sessionId]);
    this.stopListening = cdp.listen((event) => this.receive(event));
  }

  static async start(cdp: CdpClient, targetId: string, log: TrafficLog): Promise<Recorder> {
    const sessionId = await cdp.attach(targetId);
    const recorder = new Recorder(cdp, targetId, sessionId, log);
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

  get isRecording(): boolean {
    return !this.cdp.ended.aborted && this.sessions.size > 0;
  }

  /** Resolves once every request seen so far is in the log. */
  async settled(): Promise<void> {
    await Promise.all(this.unread);
  }

  /** From here on, whatever leaves may be the send. */
  async arm(latchId: string): Promise<void> {
    await this.settled();
    this.readsOutgoing = true;
    this.log.arm(latchId, (id) => this.exchanges.has(id));
  }

  /** It detaches, since a session that is not listened to would leave the page's new workers waiting. */
  stop(): void {
    if (this.sessions.size === 0) return;
    this.sessions.clear();
    this.exchanges.clear();
    this.stopListening();
    this.cdp.tell('Target.detachFromTarget', { sessionId: this.sessionId });
  }

  private record(event: TrafficEvent): void {
    if (this.log.isFull) this.stop();
    else this.log.add(event);
  }

  private note(exchange: Exchange, event: TrafficEvent): void {
    if (exchange.held) exchange.held.push(event);
    else this.record(event);
  }

  private noteBytes(exchange: Exchange, bytes: string): void {
    if (bytes && !NEVER_AN_ANSWER.test(exchange.response?.mimeType ?? ''))
      this.note(exchange, { kind: 'data', id: exchange.id, bytes });
  }

  private receive({ method, params, sessionId = '' }: CdpEvent): void {
    if (method === 'Target.detachedFromTarget' && params.sessionId === this.sessionId) return this.stop();
    if (!this.sessions.has(sessionId)) return;
    const id = params && 'requestId' in params ? (params.requestId ?? '') : '';
    const exchange = this.exchanges.get(id);
    switch (method) {
      case 'Target.attachedToTarget':
        this.sessions.add(params.sessionId);
        this.cdp.tell('Network.enable', BUFFERS, params.sessionId);
        return this.cdp.tell('Runtime.runIfWaitingForDebugger', {}, params.sessionId);
      case 'Target.detachedFromTarget':
        return void this.sessions.delete(params.sessionId);
      case 'Page.frameNavigated':
        return params.frame.parentId ? undefined : this.leaveDocument(params.frame.loaderId);
      case 'Network.requestWillBeSent':
        return exchange ? undefined : this.begin(params, sessionId);
      case 'Network.responseReceived': {
        if (!exchange) return;
        const { charset, mimeType, status, headers } = params.response;
        exchange.response = { charset, mimeType };
        const isSized = Object.keys(headers).some((name) => name.toLowerCase() === 'content-length');
        return this.note(exchange, { kind: 'response', id, status, isSized, mimeType });
      }
      case 'Network.dataReceived':
        if (exchange && params.data === undefined) exchange.bytesBeforeStreaming += params.dataLength;
        if (!exchange || !params.data) return;
        return exchange.overtaking ? void exchange.overtaking.push(params.data) : this.noteBytes(exchange, params.data);
      case 'Network.loadingFinished':
      case 'Network.loadingFailed':
        if (exchange) exchange.finishing = this.finish(exchange);
        return;
      case 'Network.webSocketCreated':
        return this.noteFrameSent(id, Buffer.from(params.url), { isAddress: true });
      case 'Network.webSocketFrameSent': {
        const { opcode, payloadData } = params.response;
        return this.noteFrameSent(id, Buffer.from(payloadData, opcode === TEXT_FRAME ? 'utf8' : 'base64'));
      }
      case 'Network.webSocketFrameReceived': {
        const { opcode, payloadData } = params.response;
        const isText = opcode === TEXT_FRAME;
        const bytes = isText ? Buffer.from(payloadData).toString('base64') : payloadData;
        return this.record({ kind: 'frame', id, bytes, isText, at: params.timestamp * 1000 });
      }
      case 'Network.webSocketClosed':
        return this.record({ kind: 'socketClosed', id });
      case 'Network.webTransportCreated':
        return this.record({ kind: 'gap' });
    }
  }

  /** Chrome does not always say that a request or a socket died with its document. The new document's own goes on. */
  private leaveDocument(loaderId: string): void {
    for (const exchange of this.exchanges.values())
      if (exchange.id !== loaderId) this.note(exchange, { kind: 'end', id: exchange.id });
    for (const id of this.exchanges.keys()) if (id !== loaderId) this.exchanges.delete(id);
    this.record({ kind: 'reset' });
  }

  /** Notes what it means for the send that this content has left. True if it may be the send itself. */
  private noteOutgoing(content: OutgoingKind, isArmed: boolean): boolean {
    if (content === 'prompt') this.siteHasPrompt = true;
    else if (isArmed && content === 'unreadable') this.record({ kind: 'gap' });
    else if (isArmed && this.siteHasPrompt) this.record({ kind: 'afterDraft' });
    return isArmed && content === 'prompt';
  }

  private noteFrameSent(id: string, bytes: Buffer, { isAddress = false } = {}): void {
    if (
      this.readsOutgoing &&
      this.noteOutgoing(classifyOutgoing(bytes, this.log.filter.nonce), this.log.latchId !== null)
    )
      this.record({ kind: 'frameSent', id, body: isAddress ? undefined : bytes.toString('base64') });
  }

  private begin({ requestId: id, request, type }: Protocol.Network.RequestWillBeSentEvent, sessionId: string): void {
    const { method, url, hasPostData } = request;
    const { nonce, ignoredPaths } = this.log.filter;
    const matters = SCRIPTED.has(type ?? '') || hasPostData || method === 'POST' || url.includes(nonce);
    const address = matters && /^https?:/.test(url) ? URL.parse(url) : null;
    if (!address || ignoredPaths.some((path) => address.pathname.startsWith(path))) return;

    const exchange = this.follow(id, sessionId);
    const [{ readsOutgoing }, isArmed] = [this, this.log.latchId !== null];
    const reading = readsOutgoing && hasPostData ? this.readBody(exchange) : Promise.resolve(Buffer.alloc(0));
    // A short reply may be over before we have its bytes. They must still precede those of the stream that continues it.
    const judged = Promise.all([reading, this.caughtUp.get(sessionId)]).then(([body]) => {
      this.unread.delete(judged);
      const isSend = readsOutgoing && this.noteOutgoing(this.classifyRequest(address, request.headers, body), isArmed);
      const held = exchange.held ?? [];
      exchange.held = undefined;
      const told = { url: address.origin + address.pathname, ...(isSend && { body: body?.toString('base64') ?? '' }) };
      for (const event of [{ kind: 'request', id, method, ...told } as const, ...held]) this.record(event);
    });
    this.unread.add(judged);
    const received = exchange.streaming.then((isStreaming) => (isStreaming ? undefined : exchange.finishing));
    this.caughtUp.set(sessionId, Promise.all([judged, received]));
  }

  /** Collects the reply before we know whether it matters: by then it might be over. */
  private follow(id: string, sessionId: string): Exchange {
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
    const exchange: Exchange = { id, sessionId, held: [], streaming, bytesBeforeStreaming: 0, overtaking: [] };
    this.exchanges.set(id, exchange);
    return exchange;
  }

  private classifyRequest({ pathname, search }: URL, headers: Record<string, string>, body?: Buffer): OutgoingKind {
    const { nonce, sendPath } = this.log.filter;
    const contents = [
      classifyOutgoing(Buffer.from(search), nonce),
      body ? classifyOutgoing(body, nonce) : 'unreadable',
    ];
    if (contents.includes('prompt') || (pathname + Object.values(headers).join()).includes(nonce)) return 'prompt';
    const isOnSendPath = sendPath !== null && new RegExp(sendPath).test(pathname);
    return isOnSendPath || contents.includes('unreadable') ? 'unreadable' : 'other';
  }

  private async readBody({ id, sessionId }: Exchange): Promise<Buffer | undefined> {
    const read = await this.cdp.call('Network.getRequestPostData', { requestId: id }, sessionId).catch(() => undefined);
    return read && inflated(Buffer.from(read.postData, read.base64Encoded ? 'base64' : 'utf8'));
  }

  private async finish(exchange: Exchange): Promise<void> {
    const { id, sessionId } = exchange;
    this.exchanges.delete(id);
    if (!(await exchange.streaming)) {
      // It was over before we asked. Chrome still has it, but reads an event stream with no charset as windows-1252.
      const reply = await this.cdp.call('Network.getResponseBody', { requestId: id }, sessionId).catch(() => undefined);
      const { charset = '', mimeType = '' } = exchange.response ?? {};
      if (reply?.base64Encoded) this.noteBytes(exchange, reply.body);
      else if (reply && (/utf-?8|json/i.test(charset || mimeType) || /^\p{ASCII}*$/u.test(reply.body)))
        this.noteBytes(exchange, Buffer.from(reply.body).toString('base64'));
      else this.note(exchange, { kind: 'torn', id });
    }
    this.note(exchange, { kind: 'end', id });
  }
}
