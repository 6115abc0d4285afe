import { EventEmitter, once } from 'node:events';
import { expect, onTestFinished } from 'vitest';
import type { Store } from '../../src/store/connection.ts';
import { claimLease, type JobLock } from '../../src/store/leases.ts';
import { enqueueJob, lockOf, reclaimJobs, serveQueue, tabQueueName, withQueue } from '../../src/store/queues.ts';
import type { RoundJob } from '../../src/store/queues.ts';
import { admitted } from '../machine/rounds.ts';
import { test } from './fixtures.ts';

const QUEUE = tabQueueName(admitted.tabId);
/** Longer than a test may take, so that no lock lapses by itself. */
const LOCK_MS = 3_600_000;

/** A worker that takes one job, and keeps it until `finish`. */
async function takeJob(
  store: Store,
  lockMs = LOCK_MS,
): Promise<{ lock: JobLock; finish: () => Promise<unknown>; abandon: () => Promise<void> }> {
  const signals = new EventEmitter();
  const worker = serveQueue<RoundJob, unknown>(store, QUEUE, lockMs, (job, token) => {
    signals.emit('taken', lockOf(job, token, admitted.tabId));
    return once(signals, 'finish');
  });
  worker.on('error', () => {}); // A test's connection goes before its worker.
  onTestFinished(() => worker.close(true));
  const [lock] = await once(signals, 'taken');
  const finish = (): Promise<unknown> => {
    signals.emit('finish');
    return once(worker, 'completed');
  };
  return { lock, finish, abandon: () => worker.close(true) };
}

const countsIn = (store: Store) => withQueue(store, QUEUE, (queue) => queue.getJobCounts('waiting', 'active'));

test('BullMQ keeps the token at `<job key>:lock` for as long as the job runs', async ({ rounds, store }) => {
  await enqueueJob(store, await rounds.add('r1', [admitted]));
  const { lock, finish } = await takeJob(store);

  expect(lock.lockKey).toBe(await withQueue(store, QUEUE, async (queue) => `${queue.toKey(admitted.jobId)}:lock`));
  expect(await store.get(lock.lockKey)).toBe(lock.token);
  expect(await claimLease(store, lock)).toBeDefined();
  await finish();
  expect(await claimLease(store, lock)).toBeUndefined();
});

test('a job is queued once, and again only after it has gone', async ({ rounds, store }) => {
  const round = await rounds.add('r1', [admitted]);
  expect([await enqueueJob(store, round), await enqueueJob(store, round)]).toEqual([true, false]);

  const { finish } = await takeJob(store);
  expect(await enqueueJob(store, round)).toBe(false);
  await finish();
  expect(await enqueueJob(store, round)).toBe(true);
});

test("a tab's queue runs one job at a time, however many workers serve it", async ({ rounds, store }) => {
  await enqueueJob(store, await rounds.add('r1', [admitted]));
  await takeJob(store);

  expect(await withQueue(store, QUEUE, (queue) => queue.isMaxed())).toBe(true);
});

test("a dead worker's job goes to the next at once, and its lock is worth nothing", async ({ rounds, store }) => {
  await enqueueJob(store, await rounds.add('r1', [admitted]));
  const dead = await takeJob(store);

  await reclaimJobs(store, QUEUE, (pid) => pid === process.pid);
  const next = await takeJob(store);

  expect(await claimLease(store, dead.lock)).toBeUndefined();
  expect(await claimLease(store, next.lock)).toBeDefined();
});

test('a job whose lock lapses is taken again however often, also if the lock lasts no whole number of ms', async ({
  rounds,
  store,
}) => {
  await enqueueJob(store, await rounds.add('r1', [admitted]));

  for (let stalls = 0; stalls < 3; stalls++) await (await takeJob(store, 100.7)).abandon();

  expect((await takeJob(store, 100.7)).lock.jobId).toBe(admitted.jobId);
});

test("a live worker's job is left with it", async ({ rounds, store }) => {
  await enqueueJob(store, await rounds.add('r1', [admitted]));
  const { lock } = await takeJob(store);

  await reclaimJobs(store, QUEUE, (pid) => pid !== process.pid);

  expect(await countsIn(store)).toMatchObject({ waiting: 0, active: 1 });
  expect(await claimLease(store, lock)).toBeDefined();
});
