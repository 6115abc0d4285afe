import type { ErrorCode } from '../../../base/error-codes.ts';
import { failure } from '../../../base/errors.ts';
import type { CdpCall, CdpMessage, CdpReply } from '../../cdp-types.ts';
import { BAR_CANCELLED, FOREIGN_FRAME, TAKEN_BACK } from '../../../contract/extension-protocol.ts';
import { CdpClient } from '../cdp-client.ts';
import { SharedSession, type Reply, type VirtualSession, type Sharing } from './shared-session.ts';

const NO_SESSION = { error: { code: -32_001, message: 'Session with given id not found.' } };

const refusals: Partial<Record<number, ErrorCode>> = {
  [TAKEN_BACK]: 'browser_tab_taken',
  [BAR_CANCELLED]: 'debugging_cancelled',
  [FOREIGN_FRAME]: 'extension_conflict',
};

function withFailure(error: NonNullable<CdpReply['error']>): CdpReply['error'] {
  const code = refusals[error.code ?? 0];
  return code ? { ...error, data: failure(code, error.message) } : error;
}

/** A CDP client that allows any number of sessions on a tab, over the extension's, which allows one. */
export function shareSessions(browser: CdpClient, callMs: number): CdpClient {
  // One message a macrotask keeps replies, which resolve promises, in order with events.
  const emit = (message: CdpMessage): void => void setImmediate(() => cdp.receive(message));
  const sharing: Sharing = { browser, emit, sessions: new Map(), virtualSessions: new Map() };
  const tabs = new Map<string, SharedSession>();
  /** The callers that are waiting for an attach, by target. */
  const attaching = new Map<string, Reply[]>();

  function attach(targetId: string, reply: Reply, attached?: object): void {
    const tab = tabs.get(targetId);
    if (tab) return reply({ result: { ...attached, sessionId: tab.open().id } });
    if (attaching.has(targetId)) return void attaching.get(targetId)!.push(reply);
    const waiting = [reply];
    attaching.set(targetId, waiting);
    browser.relay({ method: 'Target.attachToTarget', params: { targetId } }, ({ result, error }) => {
      attaching.delete(targetId);
      if (error) return waiting.forEach((one) => one({ error: withFailure(error) }));
      tabs.set(targetId, new SharedSession(sharing, result!.sessionId, targetId));
      waiting.forEach((one) => attach(targetId, one, result));
    });
  }

  function end(session: SharedSession): void {
    tabs.delete(session.targetId);
    session.end();
  }

  function detach(virtual: VirtualSession, reply: Reply): void {
    const { session, parent } = virtual;
    if (parent || session.virtualSessions.size > 1) {
      session.leave(virtual);
      return reply({ result: {} });
    }
    end(session);
    browser.relay({ method: 'Target.detachFromTarget', params: { sessionId: session.id } }, reply);
  }

  function handle(call: CdpCall): void {
    const { id, method, params, sessionId } = call;
    const reply: Reply = ({ result, error }) => emit({ id, sessionId, result, error });
    const isDetach = method === 'Target.detachFromTarget';
    if (!isDetach && sessionId === undefined)
      return method === 'Target.attachToTarget' ? attach(params.targetId, reply) : browser.relay(call, reply);
    const virtual = sharing.virtualSessions.get((isDetach ? params.sessionId : sessionId)!);
    if (!virtual) return reply(NO_SESSION);
    return isDetach ? detach(virtual, reply) : virtual.session.handle(virtual, call, reply);
  }

  const cdp = new CdpClient(handle, callMs);
  browser.listen((event) => {
    if (event.method.startsWith('Browser.')) return emit(event);
    if (event.method !== 'Target.detachedFromTarget')
      return sharing.sessions.get(event.sessionId ?? '')?.receive(event);
    const session = sharing.sessions.get(event.params.sessionId);
    if (session) end(session);
  });
  browser.ended.addEventListener('abort', () => cdp.end(browser.ended.reason as string));
  return cdp;
}
