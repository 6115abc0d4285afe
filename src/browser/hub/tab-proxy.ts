import type { CdpClient } from '../links/cdp.ts';
import type { CdpCall, CdpMessage, CdpReply, Method } from '../cdp-types.ts';

/** These take the user's focus, or reach beyond the one tab. */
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

/** Left waiting for a debugger, the page's new service workers would hang. */
const allButServiceWorkers = [
  { type: 'service_worker', exclude: true },
  { type: 'browser', exclude: true },
  { type: 'tab', exclude: true },
  {},
];

/** A browser that has one tab, as far as Playwright can tell: left to itself, it would attach to all of the user's. */
export class TabProxy {
  private readonly sessions: Set<string>;
  private readonly stopListening: () => void;

  constructor(
    private readonly cdp: CdpClient,
    readonly targetId: string,
    readonly sessionId: string,
    private readonly toClient: (message: CdpMessage) => void,
    onTabGone: () => void,
    private readonly hasCookies: boolean,
  ) {
    this.sessions = new Set([sessionId]);
    this.stopListening = cdp.listen((event) => {
      if (event.method === 'Target.detachedFromTarget' && event.params.sessionId === sessionId) return onTabGone();
      if (!this.sessions.has(event.sessionId ?? '')) return;
      if (event.method === 'Inspector.targetCrashed' && event.sessionId === sessionId) return onTabGone();
      if (event.method === 'Target.attachedToTarget') this.sessions.add(event.params.sessionId);
      if (event.method === 'Target.detachedFromTarget') this.sessions.delete(event.params.sessionId);
      toClient(event);
    });
  }

  handle(call: CdpCall): void {
    const { id, method, params, sessionId } = call;
    const reply = ({ result, error }: CdpReply): void => this.toClient({ id, sessionId, result, error });
    if (sessionId === undefined) return this.answerAsBrowser(method, reply);
    if (!this.sessions.has(sessionId) || refused.has(method) || (readsCookies.has(method) && !this.hasCookies))
      return reply({ error: { message: `${method} is not open to a lease.` } });
    // Playwright asks for this unbidden. Whether the tab is woken is for the hub to say.
    if (method === 'Emulation.setFocusEmulationEnabled') return reply({ result: {} });
    if (method !== 'Target.setAutoAttach') return this.cdp.relay(call, reply);
    this.cdp.relay({ method, params: { ...params, filter: allButServiceWorkers }, sessionId }, reply);
  }

  /** Also ends the session's emulation, its scripts for new documents and its hold on new workers. */
  detach(): void {
    this.stopListening();
    this.cdp.tell('Target.detachFromTarget', { sessionId: this.sessionId });
  }

  private answerAsBrowser(method: Method, reply: (reply: CdpReply) => void): void {
    const { targetId, sessionId } = this;
    switch (method) {
      case 'Browser.getVersion':
        return this.cdp.relay({ method, params: {} }, reply);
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
