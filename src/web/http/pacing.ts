import { setTimeout as sleep } from 'node:timers/promises';
import { SurfError } from '../../base/errors.ts';

const FIRST_GAP_MS = 250;
const LONGEST_GAP_MS = 2000;
/** After this many 429s in a row, a host is asked no more. */
const MAX_REFUSALS = 12;

interface Pace {
  /** When the next request may go. */
  nextAt: number;
  gapMs: number;
  refusals: number;
}

/** The wait that a `Retry-After` header asks for, as seconds or as a date. */
export function retryAfterMs(header: string | undefined, now = Date.now()): number | undefined {
  const ms = /^\s*\d+(\.\d+)?\s*$/.test(header ?? '') ? Number(header) * 1000 : Date.parse(header ?? '') - now;
  return Number.isNaN(ms) ? undefined : Math.max(0, ms);
}

export function rateLimited(host: string, waitMs: number | undefined): SurfError {
  const seconds = waitMs === undefined ? undefined : Math.ceil(waitMs / 1000);
  const wait = seconds === undefined ? '' : `, and asks for a wait of ${seconds} s`;
  return new SurfError('rate_limited', `${host} answered 429 (too many requests)${wait}.`, {
    hint: 'Fetch it again later, or allow a longer wait with --timeout-ms.',
    details: { status: 429, retryAfterSeconds: seconds },
  });
}

/** Slows all the requests that share it to a host that has answered 429. */
export class Pacing {
  private readonly paces = new Map<string, Pace>();

  constructor(private readonly onWait?: (host: string, waitMs: number) => void) {}

  /** Waits until the host may be asked. Throws at once if that is after the deadline. */
  async turn(host: string, deadline: number, signal: AbortSignal): Promise<void> {
    const pace = this.paces.get(host);
    if (!pace) return;
    for (;;) {
      const waitMs = pace.nextAt - Date.now();
      if (pace.refusals >= MAX_REFUSALS) throw rateLimited(host, undefined);
      if (waitMs <= 0) break;
      if (pace.nextAt >= deadline) throw rateLimited(host, waitMs);
      if (waitMs > LONGEST_GAP_MS) this.onWait?.(host, waitMs);
      await sleep(waitMs, undefined, { signal });
    }
    pace.nextAt = Date.now() + pace.gapMs;
  }

  refused(host: string, waitMs: number): void {
    const { nextAt = 0, gapMs = 0, refusals = 0 } = this.paces.get(host) ?? {};
    const slower = {
      nextAt: Math.max(nextAt, Date.now() + waitMs),
      gapMs: Math.min(gapMs + FIRST_GAP_MS, LONGEST_GAP_MS),
      refusals: refusals + 1,
    };
    this.paces.set(host, Object.assign(this.paces.get(host) ?? {}, slower));
  }

  answered(host: string): void {
    const pace = this.paces.get(host);
    if (pace) pace.refusals = 0;
  }
}
