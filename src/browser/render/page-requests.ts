import type { Protocol } from 'devtools-protocol';
import type { CdpEvent, Send } from '../cdp-types.ts';

/** The requests that can bring content. Images, fonts and beacons are not waited for. */
const AWAITED_TYPES = new Set<Protocol.Network.ResourceType | undefined>(['Script', 'Stylesheet', 'XHR', 'Fetch']);
const JSON_TYPE = /[/+]json$/;
const MAX_JSON_CALLS = 20;

export interface JsonCall {
  url: string;
  body: string;
}

/** The latest request for the tab's own document. */
export interface MainRequest {
  id: string;
  url: string;
  response?: Protocol.Network.Response;
  /** Chrome's name for why it failed, such as `net::ERR_NAME_NOT_RESOLVED`. */
  errorText?: string;
}

/** Follows the requests of one page, from its session's events. */
export class PageRequests {
  main: MainRequest | undefined;
  /** When an awaited request last began or ended. */
  changedAt = performance.now();
  /** The main request whose document is shown, which it still is if a later one is cancelled. */
  private shown: MainRequest | undefined;
  private readonly startedAt = new Map<string, number>();
  private readonly seen = new Set<string>();
  private readonly json = new Map<string, { url: string; bytes: number; isDone?: boolean }>();

  constructor(private readonly frameId: string) {}

  /** Whether a request is under way that began within the last `ms`. */
  hasPending(ms: number): boolean {
    return [...this.startedAt.values()].some((at) => performance.now() - at < ms);
  }

  receive({ method, params }: CdpEvent): void {
    if (method === 'Network.requestWillBeSent') return this.begin(params);
    if (method === 'Network.responseReceived') return this.respond(params);
    if (method === 'Network.dataReceived' && this.json.has(params.requestId))
      this.json.get(params.requestId)!.bytes += params.dataLength;
    if (method !== 'Network.loadingFinished' && method !== 'Network.loadingFailed') return;
    if (this.startedAt.delete(params.requestId)) this.changedAt = performance.now();
    const call = this.json.get(params.requestId);
    if (call) call.isDone = method === 'Network.loadingFinished';
    if (method !== 'Network.loadingFailed' || params.requestId !== this.main?.id) return;
    if (params.canceled && this.shown) this.main = this.shown;
    else this.main.errorText = params.errorText;
  }

  /** The bodies of the page's successful JSON calls, the largest first, as many as fit in `maxBytes`. */
  async jsonCalls(send: Send, maxBytes: number): Promise<JsonCall[]> {
    let room = maxBytes;
    const fitting = [...this.json]
      .filter(([, { isDone }]) => isDone)
      .toSorted(([, one], [, other]) => other.bytes - one.bytes)
      .filter(([, { bytes }]) => bytes <= room && (room -= bytes) >= 0)
      .slice(0, MAX_JSON_CALLS);
    const calls = fitting.map(async ([requestId, { url }]) => {
      // Chrome drops bodies when its buffer is full.
      const reply = await send('Network.getResponseBody', { requestId }).catch(() => undefined);
      return reply ? [{ url, body: Buffer.from(reply.body, reply.base64Encoded ? 'base64' : 'utf8').toString() }] : [];
    });
    return (await Promise.all(calls)).flat();
  }

  private begin({ requestId, request, type, frameId, loaderId }: Protocol.Network.RequestWillBeSentEvent): void {
    const isMain = type === 'Document' && frameId === this.frameId;
    if (isMain) this.main = { id: requestId, url: request.url };
    // A worker's script has no loader, and its end is reported to the worker.
    if (!isMain && !(AWAITED_TYPES.has(type) && frameId === this.frameId && loaderId)) return;
    // A page that has asked for an address before is polling it. Digits are left out, since they may be the time.
    const name = `${request.url} ${request.postData}`.replaceAll(/\d{9,}/g, '');
    if (!isMain && this.seen.has(name)) return;
    this.seen.add(name);
    this.startedAt.set(requestId, (this.changedAt = performance.now()));
  }

  private respond({ requestId, type, response, frameId }: Protocol.Network.ResponseReceivedEvent): void {
    if (requestId === this.main?.id) this.main.response = response;
    const isCall = (type === 'XHR' || type === 'Fetch') && frameId === this.frameId;
    if (isCall && response.status === 200 && JSON_TYPE.test(response.mimeType))
      this.json.set(requestId, { url: response.url, bytes: 0 });
  }

  /** Notes that the main request's document has replaced the last, whose requests no longer count. */
  commit(): void {
    this.shown = this.main;
    for (const id of this.startedAt.keys()) if (id !== this.main?.id) this.startedAt.delete(id);
    this.seen.clear();
    this.json.clear();
  }

  /** Whether another document is on its way. */
  get isNavigating(): boolean {
    return !this.shown || this.main !== this.shown;
  }
}
