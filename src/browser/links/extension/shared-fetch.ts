import type { Protocol } from 'devtools-protocol';
import type { CdpCall } from '../../cdp-types.ts';

type Paused = Protocol.Fetch.RequestPausedEvent;
type Overrides = Partial<Protocol.Fetch.ContinueRequestRequest>;

/** A paused request, with those who have yet to see it. The first of them has it now. */
interface Turn<Session> {
  paused: Paused;
  queue: Session[];
  overrides: Overrides;
}

/**
 * Request interception for several virtual sessions on one real one. As in Chrome, a request goes to each in turn, and
 * to the network only when all have let it pass. So a mock cannot undo a policy's guard. Each sees all requests that any
 * has asked for.
 */
export class SharedFetch<Session> {
  private readonly terms = new Map<Session, Protocol.Fetch.EnableRequest>();
  private readonly turns = new Map<string, Turn<Session>>();

  constructor(
    private readonly offer: (to: Session, paused: Paused) => void,
    private readonly tell: (call: CdpCall) => void,
  ) {}

  /** The call that the browser is to get in place of this one, if any. */
  translate(from: Session, call: CdpCall): CdpCall | undefined {
    const { method, params } = call;
    if (method === 'Fetch.enable' || method === 'Fetch.disable') {
      if (method === 'Fetch.enable') this.terms.set(from, params ?? {});
      else this.withdraw(from);
      return this.joinedTerms();
    }
    if (method === 'Fetch.continueRequest') return this.passOn(params);
    if (method === 'Fetch.failRequest' || method === 'Fetch.fulfillRequest' || method === 'Fetch.continueResponse')
      this.turns.delete(params.requestId);
    return call;
  }

  receive(paused: Paused): void {
    const queue = [...this.terms.keys()];
    if (queue.length === 0)
      return this.tell({ method: 'Fetch.continueRequest', params: { requestId: paused.requestId } });
    this.turns.set(paused.requestId, { paused, queue, overrides: {} });
    this.offer(queue[0]!, paused);
  }

  leave(session: Session): void {
    if (!this.terms.has(session)) return;
    this.withdraw(session);
    this.tell(this.joinedTerms());
  }

  private withdraw(session: Session): void {
    this.terms.delete(session);
    for (const [requestId, turn] of this.turns) {
      const next = turn.queue[0] === session ? this.passOn({ requestId }) : undefined;
      turn.queue = turn.queue.filter((one) => one !== session);
      if (next) this.tell(next);
    }
  }

  private passOn(params: Protocol.Fetch.ContinueRequestRequest): CdpCall | undefined {
    const turn = this.turns.get(params.requestId);
    const overrides = Object.assign(turn?.overrides ?? {}, params);
    turn?.queue.shift();
    if (turn?.queue[0] === undefined) {
      this.turns.delete(params.requestId);
      return { method: 'Fetch.continueRequest', params: overrides };
    }
    const { request } = turn.paused;
    this.offer(turn.queue[0], { ...turn.paused, request: { ...request, url: overrides.url ?? request.url } });
    return undefined;
  }

  private joinedTerms(): CdpCall {
    const all = [...this.terms.values()];
    if (all.length === 0) return { method: 'Fetch.disable', params: {} };
    const patterns = all.flatMap((one) => one.patterns ?? [{}]);
    const handleAuthRequests = all.some((one) => one.handleAuthRequests);
    return { method: 'Fetch.enable', params: { patterns, handleAuthRequests } };
  }
}
