import { setTimeout as sleep } from 'node:timers/promises';
import type { Failure } from '../base/errors.ts';
import { poll } from '../base/poll.ts';
import type { Reply, Request } from '../contract/protocol.ts';
import { exchange, exchangeWithDaemon, type DaemonSockets, type Ending } from './exchange.ts';

const RETRY_MS = 25;

/** Another way to the daemon than its sockets: one request, and its replies. */
export type Exchange = (request: Request, onNotice: (reply: Reply) => void) => Promise<Ending>;

/** What to do when a request gets no result. Each handler throws to give up, and returns to have it sent again. */
export interface RetryPolicy {
  /** How long to wait for somebody to listen on the socket. */
  timeoutMs: number;
  signal?: AbortSignal;
  /** Gets each reply that comes before the outcome. */
  onNotice?(reply: Reply): void;
  /** Nobody listens, so the request has not arrived. */
  onAbsent?(): Promise<void>;
  /** Nobody has listened for `timeoutMs`. */
  onTimeout?(): void;
  /** The connection closed with no outcome, so the request may have been carried out. */
  onCut(): void;
  onFailure(failure: Failure): Promise<void> | void;
}

/** Sends a request until it gets a result, which it returns, or until `policy` gives up. */
export async function requestWithRetry(
  to: string | DaemonSockets | Exchange,
  request: Request | { command: string },
  policy: RetryPolicy,
): Promise<unknown> {
  const { timeoutMs, signal } = policy;
  const onNotice = (reply: Reply): void => policy.onNotice?.(reply);
  const attempt = async (): Promise<Ending> => {
    if (typeof to === 'function') return to(request as Request, onNotice);
    const ending = await (typeof to === 'string'
      ? exchange(to, request, onNotice, signal)
      : exchangeWithDaemon(to, request, onNotice, signal));
    if (ending === 'absent') await policy.onAbsent?.();
    return ending;
  };
  for (; ; await sleep(RETRY_MS)) {
    // The first attempt is made without `poll`, whose clock takes the CLI some milliseconds to load.
    let ending = await attempt();
    if (ending === 'absent')
      ending = await poll(attempt, { timeoutMs, intervalMs: RETRY_MS, until: (one) => one !== 'absent' });
    if (ending === 'absent') policy.onTimeout?.();
    else if (ending === 'cut') policy.onCut();
    else if ('result' in ending) return ending.result;
    else await policy.onFailure(ending.error);
  }
}
