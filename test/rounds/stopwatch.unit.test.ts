import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { Wakeup, Stopwatch } from '../../src/base/time.ts';
import { pollTab, type EffectContext } from '../../workers/round/effect-context.ts';

const HOUR_MS = 3_600_000;

beforeAll(() => void vi.useFakeTimers());
afterAll(() => void vi.useRealTimers());

test.for([
  [11_000, 6],
  [45_000, 2],
])('a wait of a minute ends although each look takes %i ms', async ([lookMs, expected]) => {
  const context = { tab: { changes: new Wakeup() }, signal: new AbortController().signal } as unknown as EffectContext;
  let [looks, hasEnded] = [0, false];
  const look = () => new Promise<undefined>((resolve) => (looks++, setTimeout(resolve, lookMs)));
  void pollTab(context, 60_000, look).then(() => (hasEnded = true));

  await vi.advanceTimersByTimeAsync(10 * 60_000);

  expect([hasEnded, looks]).toEqual([true, expected]);
});

test.for([HOUR_MS, -HOUR_MS])('a stopwatch starts again when the clock jumps by %i ms, as in sleep', (jumpMs) => {
  const [readAtOnce, readLater] = [new Stopwatch(), new Stopwatch()];
  vi.advanceTimersByTime(30_000);
  expect(readAtOnce.ms).toBe(30_000);

  vi.setSystemTime(Date.now() + jumpMs);

  expect(readAtOnce.ms).toBe(0);
  vi.advanceTimersByTime(20_000);
  expect([readAtOnce.ms, readLater.ms]).toEqual([20_000, 20_000]);
});
