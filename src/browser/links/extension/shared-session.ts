import type { Protocol } from 'devtools-protocol';
import { UNTHROTTLED, type CdpClient } from '../cdp-client.ts';
import type { CdpCall, CdpEvent, CdpReply } from '../../cdp-types.ts';
import { SharedFetch } from './shared-fetch.ts';

export type Reply = (reply: CdpReply) => void;

/** What the sessions of one link have in common. */
export interface Sharing {
  browser: CdpClient;
  emit: (event: CdpEvent) => void;
  /** The real sessions, by the browser's ids. */
  sessions: Map<string, SharedSession>;
  /** The virtual sessions, by the ids that the hub was given. */
  virtualSessions: Map<string, VirtualSession>;
}

/** What the hub sees as a session of its own. */
export interface VirtualSession {
  id: string;
  session: SharedSession;
  parent: VirtualSession | undefined;
  /** What this session has switched on, each with the call that switches it off. */
  changes: Map<string, CdpCall>;
  followsChildren: boolean;
}

/** As many as Chrome keeps. */
const MAX_MESSAGES = 1000;
const SCREENCAST = 'Page.startScreencast';
const NEW_DOCUMENT_SCRIPT = 'Page.addScriptToEvaluateOnNewDocument';
const RESUME: CdpCall = { method: 'Runtime.runIfWaitingForDebugger', params: {} };

/** For each call that changes a session, the call that undoes it. */
const undoCalls: Partial<Record<CdpCall['method'], CdpCall>> = {
  [SCREENCAST]: { method: 'Page.stopScreencast', params: {} },
  'Emulation.setDeviceMetricsOverride': { method: 'Emulation.clearDeviceMetricsOverride', params: {} },
  'Emulation.setGeolocationOverride': { method: 'Emulation.clearGeolocationOverride', params: {} },
  'Emulation.setUserAgentOverride': { method: 'Emulation.setUserAgentOverride', params: { userAgent: '' } },
  'Emulation.setTouchEmulationEnabled': { method: 'Emulation.setTouchEmulationEnabled', params: { enabled: false } },
  'Emulation.setCPUThrottlingRate': { method: 'Emulation.setCPUThrottlingRate', params: { rate: 1 } },
  'Network.setBypassServiceWorker': { method: 'Network.setBypassServiceWorker', params: { bypass: false } },
  'Network.emulateNetworkConditions': { method: 'Network.emulateNetworkConditions', params: UNTHROTTLED },
};

/** For a call whose change would end with a real session: a name for the change, and the call that undoes it. */
function changeMadeBy({ method, params }: CdpCall): [name: string, undo: CdpCall] | undefined {
  if (method.endsWith('.enable'))
    return [method, { method: method.replace(/enable$/, 'disable'), params: {} } as CdpCall];
  if (Object.hasOwn(undoCalls, method)) return [method, undoCalls[method]!];
  if (method === 'Emulation.setFocusEmulationEnabled' && params.enabled)
    return [method, { method, params: { enabled: false } }];
  if (method === 'Runtime.addBinding')
    return [`${method} ${params.name}`, { method: 'Runtime.removeBinding', params: { name: params.name } }];
  return undefined;
}

/**
 * The extension's one session on a tab, shared among the hub's several: a lease, a recorder, a viewer. Each gets a
 * virtual session, which receives the events that it asked for and leaves nothing behind. The real session lasts as
 * long as any virtual one, so a recording outlives its lease.
 */
export class SharedSession {
  readonly virtualSessions = new Set<VirtualSession>();
  private readonly children = new Map<SharedSession, Protocol.Target.TargetInfo>();
  /** The execution contexts, kept because Chrome announces them only to the first that enables `Runtime`. */
  private readonly contexts = new Map<number, Protocol.Runtime.ExecutionContextCreatedEvent>();
  /** The page's latest console messages, kept for the same reason. */
  private messages: CdpEvent[] = [];
  private readonly catchingUp = new Set<VirtualSession>();
  /** The virtual sessions that have yet to let a new worker or frame start. */
  private readonly pausedBy = new Set<VirtualSession>();
  private isFollowingChildren = false;
  private readonly fetch = new SharedFetch<VirtualSession>(
    (to, params) => this.emit(to, { method: 'Fetch.requestPaused', params }),
    (call) => this.tell(call),
  );

  constructor(
    private readonly sharing: Sharing,
    readonly id: string,
    readonly targetId: string,
  ) {
    sharing.sessions.set(id, this);
  }

  open(parent?: VirtualSession): VirtualSession {
    const virtual: VirtualSession = {
      id: crypto.randomUUID(),
      session: this,
      parent,
      changes: new Map(),
      followsChildren: false,
    };
    this.virtualSessions.add(virtual);
    this.sharing.virtualSessions.set(virtual.id, virtual);
    return virtual;
  }

  handle(virtual: VirtualSession, call: CdpCall, reply: Reply): void {
    const { method, params } = call;
    if (method.startsWith('Fetch.')) {
      const translated = this.fetch.translate(virtual, call);
      return translated
        ? this.sharing.browser.relay({ ...translated, sessionId: this.id }, reply)
        : reply({ result: {} });
    }
    const [name, undo] = changeMadeBy(call) ?? [];
    const isInUse = name !== undefined && this.isInUse(name);
    if (name) virtual.changes.set(name, undo!);
    // A mock that ends must not give service workers back to a tab that a policy still guards.
    if (method === 'Network.setBypassServiceWorker' && !params.bypass) {
      virtual.changes.delete(method);
      if (this.isInUse(method)) return reply({ result: {} });
    }
    if (method === SCREENCAST && isInUse) this.tell(undoCalls[SCREENCAST]!);
    if (method === 'Runtime.enable' && isInUse) return this.catchUp(virtual, reply);

    const isSettled =
      // Enabling `Network` again would reset the recorder's buffers.
      (method.endsWith('.enable') && isInUse && Object.keys(params ?? {}).length === 0) ||
      (method === 'Target.setAutoAttach' && this.follow(virtual, params.autoAttach)) ||
      (method === 'Runtime.runIfWaitingForDebugger' && this.pausedBy.delete(virtual) && this.pausedBy.size > 0);
    if (isSettled) return reply({ result: {} });
    if (method !== NEW_DOCUMENT_SCRIPT) return this.sharing.browser.relay({ ...call, sessionId: this.id }, reply);
    this.sharing.browser.relay({ method, params, sessionId: this.id }, (answer) => {
      if (answer.result) this.trackScript(virtual, answer.result);
      reply(answer);
    });
  }

  receive(event: CdpEvent): void {
    const { method, params } = event;
    if (method === 'Target.attachedToTarget') return this.addChild(params);
    if (method === 'Fetch.requestPaused') return this.fetch.receive(params);
    if (method === 'Runtime.executionContextCreated') this.contexts.set(params.context.id, params);
    if (method === 'Runtime.executionContextDestroyed') this.contexts.delete(params.executionContextId);
    if (method === 'Runtime.executionContextsCleared') this.forgetRuntime();
    if (method === 'Runtime.consoleAPICalled' || method === 'Runtime.exceptionThrown')
      if (this.messages.push(event) > MAX_MESSAGES) this.messages.shift();
    const cause = method === 'Page.screencastFrame' ? SCREENCAST : method.replace(/\..*/, '.enable');
    const isForAll = !this.isInUse(cause);
    for (const virtual of this.virtualSessions) {
      const isToldLater = cause === 'Runtime.enable' && this.catchingUp.has(virtual);
      if ((isForAll || virtual.changes.has(cause)) && !isToldLater) this.emit(virtual, event);
    }
  }

  leave(virtual: VirtualSession): void {
    for (const child of this.children.keys())
      for (const own of child.virtualSessions) if (own.parent === virtual) child.leave(own);
    this.remove(virtual);
    this.fetch.leave(virtual);
    for (const [name, undo] of virtual.changes) if (!this.isInUse(name)) this.tell(undo);
    if (!this.isInUse('Runtime.enable')) this.forgetRuntime();
    if (this.pausedBy.delete(virtual) && this.pausedBy.size === 0) this.tell(RESUME);
  }

  /** The browser's session has gone, or is about to. */
  end(): void {
    this.sharing.sessions.delete(this.id);
    for (const child of this.children.keys()) child.end();
    for (const virtual of this.virtualSessions) this.remove(virtual);
    for (const other of this.sharing.sessions.values()) other.children.delete(this);
  }

  /** Tells a session what `Runtime` has told the others. That must follow the replies to its earlier calls, as in Chrome. */
  private catchUp(virtual: VirtualSession, reply: Reply): void {
    this.catchingUp.add(virtual);
    this.sharing.browser.relay({ method: 'Runtime.enable', params: {}, sessionId: this.id }, (answer) => {
      this.catchingUp.delete(virtual);
      for (const params of this.contexts.values())
        this.emit(virtual, { method: 'Runtime.executionContextCreated', params });
      for (const message of this.messages) this.emit(virtual, message);
      reply(answer);
    });
  }

  private forgetRuntime(): void {
    this.contexts.clear();
    this.messages = [];
  }

  private isInUse(name: string): boolean {
    return [...this.virtualSessions].some(({ changes }) => changes.has(name));
  }

  private trackScript(virtual: VirtualSession, script: { identifier: string }): void {
    const undo: CdpCall = { method: 'Page.removeScriptToEvaluateOnNewDocument', params: script };
    if (this.virtualSessions.has(virtual)) virtual.changes.set(`${NEW_DOCUMENT_SCRIPT} ${script.identifier}`, undo);
    else this.tell(undo);
  }

  /** Sets a session's auto-attach. Returns whether the browser can be spared the call, as for all but the first. */
  private follow(virtual: VirtualSession, follows: boolean): boolean {
    if (follows && !virtual.followsChildren)
      for (const child of this.children.keys()) this.announceChild(child, virtual, false);
    virtual.followsChildren = follows;
    const isFirst = follows && !this.isFollowingChildren;
    this.isFollowingChildren ||= follows;
    return !isFirst;
  }

  private addChild({ sessionId, targetInfo, waitingForDebugger }: Protocol.Target.AttachedToTargetEvent): void {
    const child = new SharedSession(this.sharing, sessionId, targetInfo.targetId);
    this.children.set(child, targetInfo);
    const followers = [...this.virtualSessions].filter((virtual) => virtual.followsChildren);
    for (const virtual of followers) this.announceChild(child, virtual, waitingForDebugger);
    if (waitingForDebugger && followers.length === 0) child.tell(RESUME);
  }

  private announceChild(child: SharedSession, parent: VirtualSession, waitingForDebugger: boolean): void {
    const virtual = child.open(parent);
    if (waitingForDebugger) child.pausedBy.add(virtual);
    const targetInfo = this.children.get(child)!;
    this.emit(parent, {
      method: 'Target.attachedToTarget',
      params: { sessionId: virtual.id, targetInfo, waitingForDebugger },
    });
  }

  private remove(virtual: VirtualSession): void {
    this.virtualSessions.delete(virtual);
    this.sharing.virtualSessions.delete(virtual.id);
    this.emit(virtual.parent, {
      method: 'Target.detachedFromTarget',
      params: { sessionId: virtual.id, targetId: this.targetId },
    });
  }

  private emit(to: VirtualSession | undefined, event: CdpEvent): void {
    this.sharing.emit({ ...event, sessionId: to?.id });
  }

  private tell(call: CdpCall): void {
    this.sharing.browser.relay({ ...call, sessionId: this.id }, () => {});
  }
}
