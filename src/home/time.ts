export class TimeoutError extends Error {}

/** Bounds the wait, not the work: what `work` started may still happen. */
export async function within<Value>(ms: number, what: string, work: Promise<Value>): Promise<Value> {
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

/** Wakes one waiter. A ring that nobody waited for is kept, so that none is lost between a look and the next wait. */
export class Bell {
  private rung = false;
  private wake: (() => void) | undefined;

  readonly ring = (): void => {
    this.rung = true;
    this.wake?.();
  };

  /** Until a ring, or `ms`, whichever is first. Throws if `signal` aborts. */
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

/** Longer than any one wait of a loop that reads a stopwatch. */
const SLEEP_GAP_MS = 10_000;

/** Measures how long we have been watching something. It starts again after a gap, such as the machine's sleep. */
export class Stopwatch {
  private startedAt = Date.now();
  private readAt = this.startedAt;

  restart(): void {
    this.startedAt = this.readAt = Date.now();
  }

  get ms(): number {
    if (Date.now() - this.readAt > SLEEP_GAP_MS) this.restart();
    this.readAt = Date.now();
    return this.readAt - this.startedAt;
  }
}
