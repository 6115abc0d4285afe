import { afterEach, expect, test, vi } from 'vitest';
import type { Drawing } from '../../src/browser/injected/tools/read/drawing.ts';
import { Settling } from '../../src/browser/render/settling.ts';

afterEach(() => void vi.useRealTimers());

interface Story {
  /** What the page shows at each time. */
  at: (ms: number) => Partial<Drawing>;
  /** When a request that began with the page ends. */
  requestUntil?: number;
  timerUntil?: number;
}

/** The time, on a made-up clock, at which a page counts as drawn. */
async function drawnAt({ at, requestUntil = 0, timerUntil = 0 }: Story): Promise<number> {
  vi.useFakeTimers({ toFake: ['performance'] });
  let now = 0;
  const requests = { changedAt: 0, hasPending: (ms: number) => now < requestUntil && now < ms };
  const settling = new Settling(requests, async () => now < timerUntil);
  for (; now < 15_000; now += 50, vi.advanceTimersByTime(50)) {
    if (now === requestUntil) requests.changedAt = now;
    if (await settling.isDrawn({ isParsed: true, hasScripts: true, hasPlaceholder: false, chars: 1000, ...at(now) }))
      break;
  }
  return now;
}

test.for<[string, Story, number]>([
  ['without scripts', { at: () => ({ hasScripts: false, chars: 5 }) }, 0],
  ['drawn at once', { at: () => ({}) }, 250],
  ['that is short', { at: () => ({ chars: 20 }) }, 700],
  ['with a long poll', { at: () => ({}), requestUntil: Infinity }, 2500],
  ['that waits for slow data', { at: (ms) => (ms < 9000 ? { chars: 0 } : {}), requestUntil: 9000 }, 9250],
  ['filled by a timer', { at: (ms) => (ms < 3000 ? { chars: 20 } : {}), timerUntil: 3000 }, 3250],
  [
    'that comes in pieces',
    { at: (ms) => ({ chars: 500 * Math.min(5, 1 + Math.floor(ms / 500)) }), timerUntil: 2000 },
    2250,
  ],
  ['that never stops growing', { at: (ms) => ({ chars: 1000 + ms }) }, 5050],
  ['that is parsed late', { at: (ms) => ({ isParsed: ms >= 6000 }) }, 6250],
])('a page %s is read as soon as it is whole', async ([, story, ms]) => {
  expect(await drawnAt(story)).toBe(ms);
});
