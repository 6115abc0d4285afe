import { setMaxListeners } from 'node:events';
import { failure, type Failure } from '../../base/errors.ts';
import type { Args, CdpCall, CdpEvent, CdpMessage, CdpReply, Method, Result, Send } from '../cdp-types.ts';
import { withTimeout } from '../../base/time.ts';

/** The network conditions that end all throttling. */
export const UNTHROTTLED = { offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: -1 };

export class CdpError extends Error {
  /** Present where the error is ours, and not the browser's. */
  declare readonly failure?: Failure;

  constructor(readonly reply: NonNullable<CdpReply['error']>) {
    super(reply.message);
    if (typeof reply.data === 'object') this.failure = reply.data;
  }
}

interface Pending {
  sessionId: string | undefined;
  settle: (reply: CdpReply) => void;
}

/** The calling end of a CDP connection, over any transport. */
export class CdpClient {
  private readonly pending = new Map<number, Pending>();
  private readonly listeners = new Set<(event: CdpEvent) => void>();
  private readonly ending = new AbortController();
  private lastId = 0;

  /** The number of messages received, which shows that the other end is alive. */
  received = 0;
  /** Aborts when the connection has ended. */
  readonly ended = this.ending.signal;

  constructor(
    private readonly write: (call: CdpCall) => void,
    private readonly timeoutMs: number,
  ) {
    // Each tab in use listens for the end.
    setMaxListeners(0, this.ended);
  }

  get busy(): boolean {
    return this.pending.size > 0;
  }

  /** Passes a call on, with no time limit. `settle` gets the raw reply, in order with the events. */
  relay<Name extends Method>(
    { method, params, sessionId }: CdpCall<Name>,
    settle: (reply: CdpReply<Name>) => void,
  ): void {
    if (this.ended.aborted) return settle({ error: { message: String(this.ended.reason) } });
    this.pending.set(++this.lastId, { sessionId, settle: settle as Pending['settle'] });
    this.write({ id: this.lastId, method, params, sessionId } as CdpCall);
  }

  call<Name extends Method>(
    method: Name,
    ...[params, sessionId, timeoutMs = this.timeoutMs]: Args<Name, [sessionId?: string, timeoutMs?: number]>
  ): Promise<Result<Name>> {
    const reply = new Promise<Result<Name>>((resolve, reject) => {
      this.relay<Name>({ method, params: params ?? {}, sessionId }, ({ result, error }) =>
        error ? reject(new CdpError(error)) : resolve(result!),
      );
    });
    return withTimeout(timeoutMs, method, reply);
  }

  /** Makes a call and ignores its reply, even an error. */
  tell<Name extends Method>(method: Name, ...[params, sessionId]: Args<Name, [sessionId?: string]>): void {
    this.relay<Name>({ method, params: params ?? {}, sessionId }, () => {});
  }

  listen(listener: (event: CdpEvent) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** Opens a session on a target, and returns its id. */
  async attach(targetId: string): Promise<string> {
    return (await this.openSession(targetId)).sessionId;
  }

  /** Opens a session. `wasEvicted`, from our extension, says that Chrome ended the last for another extension's frame. */
  openSession(targetId: string): Promise<{ sessionId: string; wasEvicted?: boolean }> {
    return this.call('Target.attachToTarget', { targetId, flatten: true });
  }

  /** Returns a function that makes calls on one session. */
  sender(sessionId: string, timeoutMs?: number): Send {
    return (method, ...[params]) => this.call(method, ...([params, sessionId, timeoutMs] as never));
  }

  receive(message: CdpMessage): void {
    this.received++;
    if (!('method' in message)) return this.settle(message.id!, message);
    // Chrome never answers the calls of a session that has gone.
    if (message.method === 'Target.detachedFromTarget')
      this.abandon({ message: 'The tab has gone.' }, message.params.sessionId);
    for (const listener of this.listeners) listener(message);
  }

  end(reason: string): void {
    this.ending.abort(reason);
    this.abandon({ message: reason, data: failure('outcome_unknown', `${reason} The outcome is unknown.`) });
  }

  private settle(id: number, reply: CdpReply): void {
    const call = this.pending.get(id);
    this.pending.delete(id);
    call?.settle(reply);
  }

  private abandon(error: CdpReply['error'], onlySession?: string): void {
    for (const [id, { sessionId }] of this.pending) {
      if (onlySession === undefined || sessionId === onlySession) this.settle(id, { error });
    }
  }
}
