import { setMaxListeners } from 'node:events';
import { failure, type Failure } from '../../base/errors.ts';
import { within } from '../../base/time.ts';

// oxlint-disable-next-line typescript/no-explicit-any -- CDP payloads are typed where they are read.
export type Payload = any;

/** A call, its reply or an event. The hub's socket speaks the same shapes as Chrome. */
export interface CdpMessage {
  id?: number;
  method?: string;
  params?: Payload;
  sessionId?: string;
  result?: Payload;
  error?: { message: string; code?: number; data?: Payload };
}

export class CdpError extends Error {
  /** Present where the error is ours, and not the browser's. */
  declare readonly failure?: Failure;

  constructor(readonly reply: NonNullable<CdpMessage['error']>) {
    super(reply.message);
    if (reply.data?.code) this.failure = reply.data;
  }
}

interface Pending {
  sessionId: string | undefined;
  settle: (reply: CdpMessage) => void;
}

/** The calling end of a CDP connection, over any transport. */
export class CdpClient {
  private readonly pending = new Map<number, Pending>();
  private readonly listeners = new Set<(event: CdpMessage) => void>();
  private readonly ending = new AbortController();
  private lastId = 0;

  /** How many messages have come. */
  received = 0;
  /** Aborts when the connection has ended. */
  readonly ended = this.ending.signal;

  constructor(
    private readonly write: (message: CdpMessage) => void,
    private readonly timeoutMs: number,
  ) {
    // Each tab in use listens for the end.
    setMaxListeners(0, this.ended);
  }

  get busy(): boolean {
    return this.pending.size > 0;
  }

  /** Hands over the reply as it came, in wire order, however long it takes. */
  relay({ method, params, sessionId }: CdpMessage, settle: Pending['settle']): void {
    if (this.ended.aborted) return settle({ error: { message: String(this.ended.reason) } });
    this.pending.set(++this.lastId, { sessionId, settle });
    this.write({ id: this.lastId, method, params, sessionId });
  }

  call<Result = Payload>(
    method: string,
    params: object = {},
    sessionId?: string,
    timeoutMs = this.timeoutMs,
  ): Promise<Result> {
    const reply = new Promise<Result>((resolve, reject) => {
      this.relay({ method, params, sessionId }, ({ result, error }) =>
        error ? reject(new CdpError(error)) : resolve(result),
      );
    });
    return within(timeoutMs, method, reply);
  }

  /** For a call whose failure changes nothing. */
  tell(method: string, params: object = {}, sessionId?: string): void {
    this.relay({ method, params, sessionId }, () => {});
  }

  listen(listener: (event: CdpMessage) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  receive(message: CdpMessage): void {
    this.received++;
    if (message.id !== undefined) return this.settle(message.id, message);
    // Chrome never answers the calls of a session that has gone.
    if (message.method === 'Target.detachedFromTarget')
      this.abandon({ message: 'The tab has gone.' }, message.params.sessionId);
    for (const listener of this.listeners) listener(message);
  }

  end(reason: string): void {
    this.ending.abort(reason);
    this.abandon({ message: reason, data: failure('outcome_unknown', `${reason} The outcome is unknown.`) });
  }

  private settle(id: number, reply: CdpMessage): void {
    const call = this.pending.get(id);
    this.pending.delete(id);
    call?.settle(reply);
  }

  private abandon(error: CdpMessage['error'], onlySession?: string): void {
    for (const [id, { sessionId }] of this.pending) {
      if (onlySession === undefined || sessionId === onlySession) this.settle(id, { error });
    }
  }
}
