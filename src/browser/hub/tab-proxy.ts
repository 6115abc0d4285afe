import type { Socket } from 'node:net';
import { writeLine } from '../../base/json-lines.ts';
import type { CdpClient } from '../links/cdp-client.ts';
import type { CdpCall, CdpMessage, CdpReply, Method } from '../cdp-types.ts';

/** The calls that would take the user's focus, or reach beyond the one tab. */
const refused = new Set<Method>([
  'Page.bringToFront',
  'Target.activateTarget',
  'Target.createTarget',
  'Target.closeTarget',
  'Target.attachToTarget',
  'Target.attachToBrowserTarget',
  'Browser.close',
]);
const readsCookies = new Set<Method>(['Network.getCookies', 'Network.getAllCookies', 'Storage.getCookies']);

/** The targets to which Playwright may attach. A new service worker would hang while it waited for the debugger. */
export const allButServiceWorkers = [
  { type: 'service_worker', exclude: true },
  { type: 'browser', exclude: true },
  { type: 'tab', exclude: true },
  {},
];

/** Shows Playwright one tab as a whole browser. In the real one, it would attach to all of the user's tabs. */
export class TabProxy {
  private readonly sessions: Set<string>;
  /** The session that Playwright is shown, if not the first. */
  private addedSessionId: string | undefined;

  private constructor(
    private readonly socket: Socket,
    private readonly cdp: CdpClient,
    readonly targetId: string,
    readonly sessionId: string,
    readonly wasEvicted: boolean,
    private readonly hasCookies: boolean,
  ) {
    this.sessions = new Set([sessionId]);
    const hangUp = (): void => void socket.destroy();
    const stopListening = cdp.listen((event) => {
      if (event.method === 'Target.detachedFromTarget' && event.params.sessionId === sessionId) return hangUp();
      if (!this.sessions.has(event.sessionId ?? '')) return;
      if (event.method === 'Inspector.targetCrashed' && event.sessionId === sessionId) return hangUp();
      if (event.method === 'Target.attachedToTarget') this.sessions.add(event.params.sessionId);
      if (event.method === 'Target.detachedFromTarget') this.sessions.delete(event.params.sessionId);
      this.toClient(event);
    });
    // Detaching also ends the session's emulation, its scripts for new documents and its hold on new workers.
    const detach = (): void => {
      cdp.ended.removeEventListener('abort', hangUp);
      stopListening();
      cdp.tell('Target.detachFromTarget', { sessionId });
      this.detachAdded();
    };
    cdp.ended.addEventListener('abort', hangUp);
    if (socket.destroyed) detach();
    else socket.once('close', detach);
  }

  /** Attaches to a tab on behalf of `socket`, until either goes. */
  static async attach(socket: Socket, cdp: CdpClient, targetId: string, hasCookies = false): Promise<TabProxy> {
    const { sessionId, wasEvicted = false } = await cdp.openSession(targetId);
    return new TabProxy(socket, cdp, targetId, sessionId, wasEvicted, hasCookies);
  }

  async addSession(): Promise<void> {
    this.addedSessionId = await this.cdp.attach(this.targetId);
    this.sessions.add(this.addedSessionId);
    if (this.socket.destroyed) this.detachAdded();
  }

  handle(call: CdpCall): void {
    const { id, method, params, sessionId } = call;
    const reply = ({ result, error }: CdpReply): void => this.toClient({ id, sessionId, result, error });
    if (sessionId === undefined) return this.answerAsBrowser(call, reply);
    if (!this.sessions.has(sessionId) || refused.has(method) || (readsCookies.has(method) && !this.hasCookies))
      return reply({ error: { message: `${method} is not open to a lease.` } });
    // Playwright sends this by itself, but only the hub decides whether a tab is woken.
    if (method === 'Emulation.setFocusEmulationEnabled') return reply({ result: {} });
    if (method !== 'Target.setAutoAttach') return this.cdp.relay(call, reply);
    this.cdp.relay({ method, params: { ...params, filter: allButServiceWorkers }, sessionId }, reply);
  }

  private detachAdded(): void {
    if (this.addedSessionId) this.cdp.tell('Target.detachFromTarget', { sessionId: this.addedSessionId });
  }

  private toClient(message: CdpMessage): void {
    writeLine(this.socket, message);
  }

  private answerAsBrowser({ method, params }: CdpCall, reply: (reply: CdpReply) => void): void {
    const { targetId, addedSessionId: sessionId = this.sessionId } = this;
    switch (method) {
      case 'Browser.getVersion':
        return this.cdp.relay({ method, params: {} }, reply);
      case 'Browser.cancelDownload':
        return this.cdp.relay({ method, params }, reply);
      case 'Target.getTargetInfo':
        return this.cdp.relay({ method, params: { targetId } }, reply);
      case 'Target.setAutoAttach':
        return this.cdp.relay({ method: 'Target.getTargetInfo', params: { targetId } }, ({ result, error }) => {
          if (result)
            this.toClient({
              method: 'Target.attachedToTarget',
              params: { ...result, sessionId, waitingForDebugger: false },
            });
          reply({ result: error ? undefined : {}, error });
        });
      default:
        return reply({ error: { message: `${method} is not open to a lease.` } });
    }
  }
}
