import type { Protocol } from 'devtools-protocol';
import type { CdpClient } from '../cdp.ts';
import type { CdpCall, CdpEvent, CdpReply } from '../../cdp-types.ts';

export type Reply = (reply: CdpReply) => void;

/** What the sessions of one link have in common. */
export interface Sharing {
  browser: CdpClient;
  emit: (event: CdpEvent) => void;
  /** By the ids that the browser knows. */
  sessions: Map<string, SharedSession>;
  /** By the ids that the hub knows. */
  seats: Map<string, Seat>;
}

/** What the hub takes for a session of its own. */
export interface Seat {
  id: string;
  session: SharedSession;
  parent: Seat | undefined;
  /** What it has switched on, and how to switch that off. */
  holds: Map<string, CdpCall>;
  followsChildren: boolean;
}

const SCREENCAST = 'Page.startScreencast';
const NEW_DOCUMENT_SCRIPT = 'Page.addScriptToEvaluateOnNewDocument';

const UNTHROTTLED = { offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: -1 };

/** For each call that changes a session, the call that undoes it. */
const undoCalls: Partial<Record<CdpCall['method'], CdpCall>> = {
  [SCREENCAST]: { method: 'Page.stopScreencast', params: {} },
  'Emulation.setDeviceMetricsOverride': { method: 'Emulation.clearDeviceMetricsOverride', params: {} },
  'Emulation.setGeolocationOverride': { method: 'Emulation.clearGeolocationOverride', params: {} },
  'Emulation.setUserAgentOverride': { method: 'Emulation.setUserAgentOverride', params: { userAgent: '' } },
  'Emulation.setTouchEmulationEnabled': { method: 'Emulation.setTouchEmulationEnabled', params: { enabled: false } },
  'Emulation.setCPUThrottlingRate': { method: 'Emulation.setCPUThrottlingRate', params: { rate: 1 } },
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
 * An extension has one session on a tab, where the hub wants several: a lease, a recorder, a viewer. Each gets a seat,
 * which hears the events that it asked for and leaves nothing behind. The session lasts as long as any seat does, so a
 * recording outlives its lease.
 */
export class SharedSession {
  readonly seats = new Set<Seat>();
  private readonly children = new Map<SharedSession, Protocol.Target.TargetInfo>();
  /** Chrome announces these only to the first that enables `Runtime`. */
  private readonly contexts = new Map<number, Protocol.Runtime.ExecutionContextCreatedEvent>();
  /** The seats that have yet to let a new worker or frame start. */
  private readonly pausedBy = new Set<Seat>();
  private isFollowingChildren = false;

  constructor(
    private readonly sharing: Sharing,
    readonly id: string,
    readonly targetId: string,
  ) {
    sharing.sessions.set(id, this);
  }

  seat(parent?: Seat): Seat {
    const seat: Seat = { id: crypto.randomUUID(), session: this, parent, holds: new Map(), followsChildren: false };
    this.seats.add(seat);
    this.sharing.seats.set(seat.id, seat);
    return seat;
  }

  handle(seat: Seat, call: CdpCall, reply: Reply): void {
    const { method, params } = call;
    const [name, undo] = changeMadeBy(call) ?? [];
    const isHeld = name !== undefined && this.isHeld(name);
    if (name) seat.holds.set(name, undo!);
    if (method === SCREENCAST && isHeld) this.tell(undoCalls[SCREENCAST]!);
    if (method === 'Runtime.enable' && isHeld)
      for (const context of this.contexts.values())
        this.emit(seat, { method: 'Runtime.executionContextCreated', params: context });

    const isSettled =
      // Enabling `Network` again would reset the recorder's buffers.
      (method.endsWith('.enable') && isHeld && Object.keys(params ?? {}).length === 0) ||
      (method === 'Target.setAutoAttach' && this.follow(seat, params.autoAttach)) ||
      (method === 'Runtime.runIfWaitingForDebugger' && this.pausedBy.delete(seat) && this.pausedBy.size > 0);
    if (isSettled) return reply({ result: {} });
    if (method !== NEW_DOCUMENT_SCRIPT) return this.sharing.browser.relay({ ...call, sessionId: this.id }, reply);
    this.sharing.browser.relay({ method, params, sessionId: this.id }, (answer) => {
      if (answer.result) this.holdScript(seat, answer.result);
      reply(answer);
    });
  }

  receive(event: CdpEvent): void {
    const { method, params } = event;
    if (method === 'Target.attachedToTarget') return this.adopt(params);
    if (method === 'Runtime.executionContextCreated') this.contexts.set(params.context.id, params);
    if (method === 'Runtime.executionContextDestroyed') this.contexts.delete(params.executionContextId);
    if (method === 'Runtime.executionContextsCleared') this.contexts.clear();
    const cause = method === 'Page.screencastFrame' ? SCREENCAST : method.replace(/\..*/, '.enable');
    const isForAll = !this.isHeld(cause);
    for (const seat of this.seats) if (isForAll || seat.holds.has(cause)) this.emit(seat, event);
  }

  leave(seat: Seat): void {
    for (const child of this.children.keys()) for (const own of child.seats) if (own.parent === seat) child.leave(own);
    this.unseat(seat);
    for (const [name, undo] of seat.holds) if (!this.isHeld(name)) this.tell(undo);
    if (!this.isHeld('Runtime.enable')) this.contexts.clear();
    if (this.pausedBy.delete(seat) && this.pausedBy.size === 0)
      this.tell({ method: 'Runtime.runIfWaitingForDebugger', params: {} });
  }

  /** The browser's session has gone, or is about to. */
  end(): void {
    this.sharing.sessions.delete(this.id);
    for (const child of this.children.keys()) child.end();
    for (const seat of this.seats) this.unseat(seat);
    for (const other of this.sharing.sessions.values()) other.children.delete(this);
  }

  private isHeld(name: string): boolean {
    return [...this.seats].some(({ holds }) => holds.has(name));
  }

  private holdScript(seat: Seat, script: { identifier: string }): void {
    const undo: CdpCall = { method: 'Page.removeScriptToEvaluateOnNewDocument', params: script };
    if (this.seats.has(seat)) seat.holds.set(`${NEW_DOCUMENT_SCRIPT} ${script.identifier}`, undo);
    else this.tell(undo);
  }

  /** Only the first to follow children asks the browser. Returns whether that is unnecessary. */
  private follow(seat: Seat, follows: boolean): boolean {
    if (follows && !seat.followsChildren) for (const child of this.children.keys()) this.introduce(child, seat, false);
    seat.followsChildren = follows;
    const isFirst = follows && !this.isFollowingChildren;
    this.isFollowingChildren ||= follows;
    return !isFirst;
  }

  private adopt({ sessionId, targetInfo, waitingForDebugger }: Protocol.Target.AttachedToTargetEvent): void {
    const child = new SharedSession(this.sharing, sessionId, targetInfo.targetId);
    this.children.set(child, targetInfo);
    const followers = [...this.seats].filter((seat) => seat.followsChildren);
    for (const seat of followers) this.introduce(child, seat, waitingForDebugger);
    if (waitingForDebugger && followers.length === 0)
      child.tell({ method: 'Runtime.runIfWaitingForDebugger', params: {} });
  }

  private introduce(child: SharedSession, parent: Seat, waitingForDebugger: boolean): void {
    const seat = child.seat(parent);
    if (waitingForDebugger) child.pausedBy.add(seat);
    const targetInfo = this.children.get(child)!;
    this.emit(parent, {
      method: 'Target.attachedToTarget',
      params: { sessionId: seat.id, targetInfo, waitingForDebugger },
    });
  }

  private unseat(seat: Seat): void {
    this.seats.delete(seat);
    this.sharing.seats.delete(seat.id);
    this.emit(seat.parent, {
      method: 'Target.detachedFromTarget',
      params: { sessionId: seat.id, targetId: this.targetId },
    });
  }

  private emit(to: Seat | undefined, event: CdpEvent): void {
    this.sharing.emit({ ...event, sessionId: to?.id });
  }

  private tell(call: CdpCall): void {
    this.sharing.browser.relay({ ...call, sessionId: this.id }, () => {});
  }
}
