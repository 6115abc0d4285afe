export const HOUR_MS = 3_600_000;
export const DAY_MS = 24 * HOUR_MS;

export const iso = (time: number): string => new Date(time).toISOString();

export class TimeoutError extends Error {}

/** Waits for `work` for at most `ms`. This does not stop the work: what it started may still happen. */
export async function withTimeout<Value>(ms: number, what: string, work: Promise<Value>): Promise<Value> {
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new TimeoutError(`${what} took more than ${ms / 1000} s.`)), ms);
  });
  try {
    return await Promise.race([work, expiry]);
  } finally {
    clearTimeout(timer);
  }
}

/**
 * Wakes one waiter early. A ring while nobody waits is remembered, so none is lost between a check and the next wait.
 */
export class Wakeup {
  private rung = false;
  private wake: (() => void) | undefined;

  readonly ring = (): void => {
    this.rung = true;
    this.wake?.();
  };

  /** Waits for a ring, for at most `ms`. Throws if `signal` aborts. */
  async wait(ms: number, signal?: AbortSignal): Promise<void> {
    if (!this.rung && !signal?.aborted) {
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          clearTimeout(timer);
          signal?.removeEventListener('abort', wake);
          resolve();
        };
        const timer = setTimeout(wake, ms);
        signal?.addEventListener('abort', wake);
        this.wake = wake;
      });
    }
    this.rung = false;
    signal?.throwIfAborted();
  }
}

const TICK_MS = 1000;
/** A gap this long between ticks means that the machine was asleep, or that its clock was set. */
const SLEEP_GAP_MS = 10_000;

let ticker: NodeJS.Timeout | undefined;
let tickedAt = 0;
let wokeAt = 0;

/** Notes that this process is running, and returns the time. A timer calls it too, so slow work leaves no gap. */
function tick(): number {
  const now = Date.now();
  if (now < tickedAt || now - tickedAt > SLEEP_GAP_MS) wokeAt = performance.now();
  tickedAt = now;
  ticker ??= setInterval(tick, TICK_MS).unref();
  return performance.now();
}

/** Measures elapsed time. It starts again when the machine wakes from sleep, so that sleep causes no timeout. */
export class Stopwatch {
  private startedAt = tick();

  restart(): void {
    this.startedAt = tick();
  }

  get ms(): number {
    return tick() - Math.max(this.startedAt, wokeAt);
  }
}
