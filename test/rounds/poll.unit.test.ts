import { expect, test } from 'vitest';
import { poll } from '../../src/base/poll.ts';
import { Wakeup } from '../../src/base/time.ts';

const HOUR_MS = 3_600_000;

test('polling returns the first wanted value, or the last one when the time is up', async () => {
  let count = 0;
  expect(await poll(() => ++count, { timeoutMs: HOUR_MS, intervalMs: 1, until: (n) => n === 3 })).toBe(3);
  expect(await poll(() => ++count, { timeoutMs: 0, intervalMs: 1, until: () => false })).toBe(4);
  expect(await poll(() => '', { timeoutMs: 5, intervalMs: HOUR_MS })).toBe('');
});

test('polling tries again only after the errors that it is told to, and throws the last', async () => {
  const errors = ['passing', 'passing', 'lasting', 'unseen'];
  const fail = () => Promise.reject(new Error(errors.shift()));
  const retryOn = (error: unknown) => (error as Error).message === 'passing';
  await expect(poll(fail, { timeoutMs: HOUR_MS, intervalMs: 1, retryOn })).rejects.toThrow('lasting');
  await expect(poll(fail, { timeoutMs: 0, intervalMs: 1, retryOn: () => true })).rejects.toThrow('unseen');
});

test('a wake-up ends a pause, even if it came during the attempt', async () => {
  const wakeup = new Wakeup();
  let count = 0;
  const attempt = () => (wakeup.ring(), ++count === 2);
  expect(await poll(attempt, { timeoutMs: Infinity, intervalMs: HOUR_MS, wakeup })).toBe(true);
});

test.for([undefined, new Wakeup()])('an abort ends the polling (%#)', async (wakeup) => {
  const stop = new AbortController();
  const polling = poll(() => false, { timeoutMs: Infinity, intervalMs: HOUR_MS, signal: stop.signal, wakeup });
  setImmediate(() => stop.abort());
  await expect(polling).rejects.toMatchObject({ name: 'AbortError' });
});
