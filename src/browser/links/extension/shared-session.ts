import type { CdpClient, CdpMessage, Payload } from '../cdp.ts';

type Undoing = [method: string, params?: object];
export type Reply = (message: CdpMessage) => void;

/** What the sessions of one link have in common. */
export interface Sharing {
  browser: CdpClient;
  emit: (event: CdpMessage) => void;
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
  holds: Map<string, Undoing>;
  followsChildren: boolean;
}

const SCREENCAST = 'Page.startScreencast';
const NEW_DOCUMENT_SCRIPT = 'Page.addScriptToEvaluateOnNewDocument';

const emulations: Record<string, Undoing> = {
  'Emulation.setDeviceMetricsOverride': ['Emulation.clearDeviceMetricsOverride'],
  'Emulation.setGeolocationOverride': ['Emulation.clearGeolocationOverride'],
  'Emulation.setUserAgentOverride': ['Emulation.setUserAgentOverride', { userAgent: '' }],
  'Emulation.setTouchEmulationEnabled': ['Emulation.setTouchEmulationEnabled', { enabled: false }],
  'Emulation.setCPUThrottlingRate': ['Emulation.setCPUThrottlingRate', { rate: 1 }],
  'Network.emulateNetworkConditions': [
    'Network.emulateNetworkConditions',
    { offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: -1 },
  ],
};

/** Calls whose effect a real session takes with it when it ends: a name for the effect, and its undoing. */
function effectOf(method: string, params: Payload): [name: string, undoing: Undoing] | undefined {
  if (method.endsWith('.enable')) return [method, [method.replace(/enable$/, 'disable')]];
  if (Object.hasOwn(emulations, method)) return [method, emulations[method]!];
  if (method === SCREENCAST) return [method, ['Page.stopScreencast']];
  if (method === 'Emulation.setFocusEmulationEnabled' && params.enabled) return [method, [method, { enabled: false }]];
  if (method === 'Runtime.addBinding')
    return [`${method} ${params.name}`, ['Runtime.removeBinding', { name: params.name }]];
  return undefined;
}

/**
 * An extension has one session on a tab, where the hub wants several: a lease, a recorder, a viewer. Each gets a seat,
 * which hears the events that it asked for and leaves nothing behind. The session lasts as long as any seat does, so a
 * recording outlives its lease.
 */
export class SharedSession {
  readonly seats = new Set<Seat>();
  private readonly children = new Set<SharedSession>();
  /** Chrome announces these only to the first that enables `Runtime`. */
  private readonly contexts = new Map<number, Payload>();
  /** The seats that have yet to let a new worker or frame start. */
  private readonly pausedBy = new Set<Seat>();
  private isFollowingChildren = false;

  constructor(
    private readonly sharing: Sharing,
    readonly id: string,
    readonly targetInfo: Payload,
  ) {
    sharing.sessions.set(id, this);
  }

  seat(parent?: Seat): Seat {
    const seat: Seat = { id: crypto.randomUUID(), session: this, parent, holds: new Map(), followsChildren: false };
    this.seats.add(seat);
    this.sharing.seats.set(seat.id, seat);
    return seat;
  }

  handle(seat: Seat, { method = '', params }: CdpMessage, reply: Reply): void {
    const [name, undoing] = effectOf(method, params) ?? [];
    const isHeld = name !== undefined && this.isHeld(name);
    if (name) seat.holds.set(name, undoing!);
    if (method === SCREENCAST && isHeld) this.tell('Page.stopScreencast');
    if (method === 'Runtime.enable' && isHeld)
      for (const context of this.contexts.values()) this.emit(seat, 'Runtime.executionContextCreated', context);

    const isSettled =
      // Enabling `Network` again would reset the recorder's buffers.
      (method.endsWith('.enable') && isHeld && Object.keys(params ?? {}).length === 0) ||
      (method === 'Target.setAutoAttach' && this.follow(seat, params.autoAttach)) ||
      (method === 'Runtime.runIfWaitingForDebugger' && this.pausedBy.delete(seat) && this.pausedBy.size > 0);
    if (isSettled) return reply({ result: {} });
    this.sharing.browser.relay({ method, params, sessionId: this.id }, (answer) => {
      if (method === NEW_DOCUMENT_SCRIPT && answer.result) this.holdScript(seat, answer.result);
      reply(answer);
    });
  }

  receive({ method = '', params }: CdpMessage): void {
    if (method === 'Target.attachedToTarget') return this.adopt(params);
    if (method === 'Runtime.executionContextCreated') this.contexts.set(params.context.id, params);
    if (method === 'Runtime.executionContextDestroyed') this.contexts.delete(params.executionContextId);
    if (method === 'Runtime.executionContextsCleared') this.contexts.clear();
    const cause = method === 'Page.screencastFrame' ? SCREENCAST : method.replace(/\..*/, '.enable');
    const isForAll = !this.isHeld(cause);
    for (const seat of this.seats) if (isForAll || seat.holds.has(cause)) this.emit(seat, method, params);
  }

  leave(seat: Seat): void {
    for (const child of this.children) for (const own of child.seats) if (own.parent === seat) child.leave(own);
    this.unseat(seat);
    for (const [name, undoing] of seat.holds) if (!this.isHeld(name)) this.tell(...undoing);
    if (!this.isHeld('Runtime.enable')) this.contexts.clear();
    if (this.pausedBy.delete(seat) && this.pausedBy.size === 0) this.tell('Runtime.runIfWaitingForDebugger');
  }

  /** The browser's session has gone, or is about to. */
  end(): void {
    this.sharing.sessions.delete(this.id);
    for (const child of this.children) child.end();
    for (const seat of this.seats) this.unseat(seat);
    for (const other of this.sharing.sessions.values()) other.children.delete(this);
  }

  private isHeld(name: string): boolean {
    return [...this.seats].some(({ holds }) => holds.has(name));
  }

  private holdScript(seat: Seat, script: { identifier: string }): void {
    const undoing: Undoing = ['Page.removeScriptToEvaluateOnNewDocument', script];
    if (this.seats.has(seat)) seat.holds.set(`${NEW_DOCUMENT_SCRIPT} ${script.identifier}`, undoing);
    else this.tell(...undoing);
  }

  /** Only the first to follow children asks the browser. Returns whether that is unnecessary. */
  private follow(seat: Seat, follows: boolean): boolean {
    if (follows && !seat.followsChildren) for (const child of this.children) this.introduce(child, seat, false);
    seat.followsChildren = follows;
    const isFirst = follows && !this.isFollowingChildren;
    this.isFollowingChildren ||= follows;
    return !isFirst;
  }

  private adopt({ sessionId, targetInfo, waitingForDebugger }: Payload): void {
    const child = new SharedSession(this.sharing, sessionId, targetInfo);
    this.children.add(child);
    const followers = [...this.seats].filter((seat) => seat.followsChildren);
    for (const seat of followers) this.introduce(child, seat, waitingForDebugger);
    if (waitingForDebugger && followers.length === 0) child.tell('Runtime.runIfWaitingForDebugger');
  }

  private introduce(child: SharedSession, parent: Seat, waitingForDebugger: boolean): void {
    const seat = child.seat(parent);
    if (waitingForDebugger) child.pausedBy.add(seat);
    const { targetInfo } = child;
    this.emit(parent, 'Target.attachedToTarget', { sessionId: seat.id, targetInfo, waitingForDebugger });
  }

  private unseat(seat: Seat): void {
    this.seats.delete(seat);
    this.sharing.seats.delete(seat.id);
    this.emit(seat.parent, 'Target.detachedFromTarget', { sessionId: seat.id, targetId: this.targetInfo.targetId });
  }

  private emit(to: Seat | undefined, method: string, params: Payload): void {
    this.sharing.emit({ method, params, sessionId: to?.id });
  }

  private tell(method: string, params?: object): void {
    this.sharing.browser.tell(method, params, this.id);
  }
}
