import type { Protocol } from 'devtools-protocol';
import { SurfError } from '../../base/errors.ts';
import { originRefusalOf } from '../../base/origins.ts';
import { originDenied } from '../../base/policy-errors.ts';
import { bareHost, isPrivateAddress, resolveChecked, type Guard } from '../../web/http/guard.ts';
import type { CdpEvent, Send } from '../cdp-types.ts';
import type { CdpClient } from '../links/cdp-client.ts';

/** A script for each document: it opens no window and saves no file. */
const STAY_IN_TAB = `open = () => null;
globalThis.navigation?.addEventListener('navigate', (event) => event.downloadRequest !== null && event.preventDefault());`;
const removing = (...names: string[]): string => names.map((name) => `delete globalThis.${name};`).join('');
/**
 * A script for each document, against the connections that CDP cannot intercept. A content security policy allows
 * WebSockets only to the page's own host; it stays in force when its element is removed. The other ways are taken away,
 * since pages check for each before they use it.
 */
const CLOSE_OTHER_WAYS = `{
  const [head, meta] = ['head', 'meta'].map((tag) => document.createElement(tag));
  head.append(Object.assign(meta, { httpEquiv: 'Content-Security-Policy', content: "connect-src 'self' http: https: data: blob:" }));
  (document.documentElement ?? document).appendChild(head).remove();
  ${removing('SharedWorker', 'RTCPeerConnection', 'webkitRTCPeerConnection', 'WebTransport', 'Navigator.prototype.serviceWorker')}
}`;
/** A worker does not inherit the page's policy. */
const CLOSE_WORKERS_WAYS = removing('WebSocket', 'WebSocketStream', 'WebTransport');
/** The types of document that Chrome shows rather than saves. */
const SHOWN_TYPE = /^\s*(text\/(html|plain|xml)|application\/([\w.-]+\+)?(json|xml)|image\/)/i;

/** The reply's address if it is private. One on another port than the URL's is a proxy's, and says nothing. */
function privateSourceOf({ url, remoteIPAddress, remotePort }: Protocol.Network.Response): string | undefined {
  const { port, protocol } = new URL(url);
  const isDirect = remotePort === (Number(port) || (protocol === 'https:' ? 443 : 80));
  return remoteIPAddress && isDirect && isPrivateAddress(bareHost(remoteIPAddress)) ? remoteIPAddress : undefined;
}

/** Whether a reply to a navigation would be saved to the user's disk. */
function isDownload({ responseStatusCode = 0, responseHeaders = [] }: Protocol.Fetch.RequestPausedEvent) {
  const valueOf = (wanted: string) => responseHeaders.find(({ name }) => name.toLowerCase() === wanted)?.value;
  const isFile =
    /^\s*attachment/i.test(valueOf('content-disposition') ?? '') ||
    !SHOWN_TYPE.test(valueOf('content-type') ?? 'text/html');
  return responseStatusCode < 300 && isFile;
}

/** Holds a tab of ours in the user's browser, with its frames and workers, to the guard, as far as CDP allows. */
export class TabGuard {
  private readonly sessions = new Set<string>();
  private readonly checks = new Map<string, Promise<unknown>>();
  private readonly refusals = new Map<string, unknown>();
  readonly stop: () => void;

  constructor(
    private readonly cdp: CdpClient,
    private readonly guard: Guard,
    /** Called if a reply came from a private address after all, since the browser resolves names for itself. */
    private readonly onBreach: (error: SurfError) => void,
  ) {
    this.stop = cdp.listen((event) => this.sessions.has(event.sessionId ?? '') && this.receive(event));
  }

  readonly refusalOf = (hostname: string): unknown => this.refusals.get(hostname);

  /** Guards the session of a tab or of a cross-site frame. */
  async coverPage(sessionId: string): Promise<void> {
    this.sessions.add(sessionId);
    const send = this.cdp.sender(sessionId);
    const isGuarded = !this.guard.allowPrivate || !!this.guard.origins;
    const patterns = [
      { resourceType: 'Document', requestStage: 'Response' } as const,
      isGuarded ? {} : ({ resourceType: 'Document' } as const),
    ];
    await Promise.all([
      send('Page.enable'),
      send('Page.addScriptToEvaluateOnNewDocument', { source: STAY_IN_TAB + (isGuarded ? CLOSE_OTHER_WAYS : '') }),
      send('Fetch.enable', { patterns, handleAuthRequests: true }),
      ...(isGuarded ? [...this.follow(send), send('Network.setBypassServiceWorker', { bypass: true })] : []),
    ]);
  }

  /** Guards a worker's session. Its requests are intercepted on the session of the frame that started it. */
  private async coverWorker(sessionId: string): Promise<void> {
    this.sessions.add(sessionId);
    const send = this.cdp.sender(sessionId);
    await Promise.all([...this.follow(send), send('Runtime.evaluate', { expression: CLOSE_WORKERS_WAYS })]);
  }

  /** Asks for the address of each reply, and has each new frame and worker wait until it is guarded. */
  private follow(send: Send): Promise<unknown>[] {
    const filter = [{ type: 'iframe' }, { type: 'worker' }];
    return [
      send('Network.enable'),
      send('Target.setAutoAttach', { autoAttach: true, waitForDebuggerOnStart: true, flatten: true, filter }),
    ];
  }

  private receive({ method, params, sessionId }: CdpEvent): void {
    const { cdp } = this;
    if (method === 'Fetch.requestPaused') void this.decide(params, sessionId!);
    if (method === 'Network.responseReceived') this.checkSource(params.response);
    if (method === 'Network.requestWillBeSent' && params.redirectResponse) this.checkSource(params.redirectResponse);
    if (method === 'Fetch.authRequired') {
      const response = params.authChallenge.source === 'Proxy' ? 'Default' : 'CancelAuth';
      cdp.tell(
        'Fetch.continueWithAuth',
        { requestId: params.requestId, authChallengeResponse: { response } },
        sessionId,
      );
    }
    // A frame or a worker that cannot be guarded is never started.
    if (method === 'Target.attachedToTarget')
      (params.targetInfo.type === 'worker'
        ? this.coverWorker(params.sessionId)
        : this.coverPage(params.sessionId)
      ).then(
        () => cdp.tell('Runtime.runIfWaitingForDebugger', {}, params.sessionId),
        () => {},
      );
  }

  private checkSource(response: Protocol.Network.Response): void {
    const address = !this.guard.allowPrivate && privateSourceOf(response);
    if (!address) return;
    const message = `The browser reached ${new URL(response.url).hostname} at ${address}, a private, loopback or link-local address.`;
    this.onBreach(new SurfError('private_network', message));
  }

  private async decide(paused: Protocol.Fetch.RequestPausedEvent, sessionId: string): Promise<void> {
    const { requestId, request, responseStatusCode, responseErrorReason } = paused;
    const { hostname } = new URL(request.url);
    const isReply = responseStatusCode !== undefined || responseErrorReason !== undefined;
    const isChecked = !isReply && !this.guard.allowPrivate && /^https?:/.test(request.url);
    const refusal = originRefusalOf(this.guard.origins ?? [], request.url);
    if (refusal) this.refusals.set(hostname, originDenied(refusal));
    if (refusal || (isChecked && !(await this.mayReach(hostname))))
      this.cdp.tell('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' }, sessionId);
    else if (isDownload(paused)) this.cdp.tell('Fetch.failRequest', { requestId, errorReason: 'Aborted' }, sessionId);
    else this.cdp.tell('Fetch.continueRequest', { requestId }, sessionId);
  }

  private async mayReach(hostname: string): Promise<boolean> {
    const refuse = (error: unknown): undefined => void this.refusals.set(hostname, error);
    if (!this.checks.has(hostname)) this.checks.set(hostname, resolveChecked(hostname, this.guard).catch(refuse));
    return !!(await this.checks.get(hostname));
  }
}
