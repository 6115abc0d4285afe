import { setTimeout as sleep } from 'node:timers/promises';
import { Stopwatch, type Wakeup } from './time.ts';

export interface PollOptions<Value> {
  /** No attempt begins later than this. One that is under way is not cut short. May be `Infinity`. */
  timeoutMs: number;
  /** The pause between attempts. A function is given the number of attempts so far. */
  intervalMs: number | ((attempts: number) => number);
  /** Whether a value ends the polling. By default, any truthy one does. */
  until?: (value: Value) => unknown;
  /** Whether an error is worth another attempt. By default, none is. */
  retryOn?: (error: unknown) => boolean;
  /** Ends a pause, and the polling, with an error. */
  signal?: AbortSignal;
  /** Ends a pause early, so that a pushed change is seen at once. */
  wakeup?: Wakeup;
}

/**
 * Calls `attempt` until it gives a wanted value, and returns that. When the time is up it returns what the last attempt
 * gave, or throws what that threw. There is always one attempt, and the time starts again if the machine has slept.
 */
export async function poll<Value>(
  attempt: (leftMs: number) => Value | Promise<Value>,
  { timeoutMs, intervalMs, until = Boolean, retryOn, signal, wakeup }: PollOptions<Value>,
): Promise<Value> {
  const waited = new Stopwatch();
  const leftMs = (): number => Math.max(0, Math.ceil(timeoutMs - waited.ms));
  for (let attempts = 1; ; attempts++) {
    try {
      const value = await attempt(leftMs());
      if (until(value) || leftMs() === 0) return value;
    } catch (error) {
      if (!retryOn?.(error) || leftMs() === 0) throw error;
    }
    const pauseMs = Math.min(typeof intervalMs === 'number' ? intervalMs : intervalMs(attempts), leftMs());
    await (wakeup ? wakeup.wait(pauseMs, signal) : sleep(pauseMs, undefined, { signal }));
  }
}
