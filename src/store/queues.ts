import { Queue, Worker, type Job } from 'bullmq';
import type { Round } from '../../machines/round/record.ts';
import type { ReapCounts } from '../contract/engine/operate.ts';
import { SurfError } from '../base/errors.ts';
import { poll } from '../base/poll.ts';
import { SILENCE_MS, type Store } from './connection.ts';
import { keys } from './keys.ts';
import type { JobLock } from './leases.ts';
import { publish } from './event-bus.ts';

export interface RoundJob {
  roundId: string;
}

export const tabQueueName = (tabId: number): string => `tab-${tabId}`;
export const maintenanceQueueName = (machine: string): string => `errands-${machine}`;

/** Opens a BullMQ queue for one use. On the shared connection that costs next to nothing, so none is cached. */
export async function withQueue<Result>(
  store: Store,
  name: string,
  use: (queue: Queue) => Promise<Result>,
): Promise<Result> {
  const queue = new Queue(name, {
    connection: store,
    prefix: keys.queues,
    skipVersionCheck: true,
    skipMetasUpdate: true,
  });
  queue.on('error', () => {}); // The connection reports its own outages.
  try {
    return await use(queue);
  } finally {
    await queue.close();
  }
}

/** Queues the job that the record names, and tells the worker which queue to serve. False if it was there already. */
export async function enqueueJob(store: Store, { id, jobId, tabId, request }: Round): Promise<boolean> {
  if (jobId === null || tabId === null) return false;
  const added = await withQueue(store, tabQueueName(tabId), async (queue) => {
    if (await store.exists(queue.toKey(jobId))) return false;
    await Promise.all([
      // Order on a tab survives a crash only with a global limit.
      queue.setGlobalConcurrency(1),
      queue.add('round', { roundId: id } satisfies RoundJob, { jobId, removeOnComplete: true, removeOnFail: true }),
    ]);
    return true;
  });
  if (added) await publish(store, { kind: 'serve', profile: request.profile, tabId });
  return added;
}

/** Has this machine's worker run a job, and returns the result. `reap` runs the reaper; `ping` does nothing. */
export function runMaintenanceJob(
  store: Store,
  machine: string,
  name: 'reap' | 'ping',
  timeoutMs: number,
): Promise<ReapCounts | null> {
  return withQueue(store, maintenanceQueueName(machine), async (queue) => {
    const kept = { age: 60, count: 20 };
    const { id } = await queue.add(name, {}, { removeOnComplete: kept, removeOnFail: kept });
    // A ping takes a few milliseconds, so the first polls are close together.
    const job = await poll(() => queue.getJob(id!), {
      timeoutMs,
      intervalMs: (attempts) => Math.min(attempts, 20),
      until: (each) => each?.failedReason || each?.finishedOn,
    });
    if (job?.failedReason) throw new Error(job.failedReason);
    if (job?.finishedOn) return job.returnvalue as ReapCounts | null;
    await queue.remove(id!);
    throw new SurfError('engine_unavailable', `No worker finished a job within ${timeoutMs / 1000} s.`);
  });
}

type Processor<Data, Result> = (job: Job<Data, Result>, token: string, signal: AbortSignal) => Promise<Result>;

/**
 * Skips BullMQ's check for stalled jobs while the queue has no active job. Each check writes a key, which Redis syncs to
 * the disk, and so would keep an idle machine's disk awake.
 */
function checkStallsOnlyWhileActive(store: Store, worker: Worker): void {
  const backend = worker.getBackend();
  const check = backend.moveStalledJobsToWait.bind(backend);
  backend.moveStalledJobsToWait = async () => ((await store.exists(worker.toKey('active'))) ? check() : []);
}

export function serveQueue<Data, Result>(
  store: Store,
  name: string,
  lockMs: number,
  run: Processor<Data, Result>,
): Worker<Data, Result> {
  const worker = new Worker<Data, Result>(name, (job, token, signal) => run(job, token!, signal!), {
    connection: store,
    prefix: keys.queues,
    name: String(process.pid),
    skipVersionCheck: true,
    // Redis takes these two as expiry times, and refuses a fraction.
    lockDuration: Math.ceil(lockMs),
    stalledInterval: Math.min(2000, Math.ceil(lockMs / 2)),
    lockRenewTime: lockMs / 3,
    // The round's state machine ends a crash loop. BullMQ would fail the job without telling it.
    maxStalledCount: Number.MAX_SAFE_INTEGER,
    runRetryDelay: 250,
    // A blocking read that lasted longer would be taken for a dead connection.
    drainDelay: (SILENCE_MS * 0.75) / 1000,
  });
  checkStallsOnlyWhileActive(store, worker as Worker);
  worker.on('lockRenewalFailed', (jobIds) => jobIds.forEach((jobId) => worker.cancelJob(jobId, 'lock lost')));
  return worker;
}

const lockKeyOf = (job: Job): string => `${job.queueQualifiedName}:${job.id}:lock`;

export function lockOf(job: Job<RoundJob>, token: string, tabId: number): JobLock {
  return { roundId: job.data.roundId, tabId, jobId: job.id!, token, lockKey: lockKeyOf(job) };
}

/** Puts back a job whose worker is known to be dead, without waiting for its lock to lapse. */
export function reclaimJobs(store: Store, name: string, isDead: (pid: number) => boolean): Promise<void> {
  return withQueue(store, name, async (queue) => {
    for (const job of await queue.getActive()) {
      const token = job && (await store.get(lockKeyOf(job)));
      if (token && isDead(Number(job.processedBy))) await job.moveToWait(token);
    }
  });
}

export function readTabQueue(store: Store, tabId: number): Promise<{ holderPid: number | null; waiting: number }> {
  return withQueue(store, tabQueueName(tabId), async (queue) => {
    const [[active], waiting] = await Promise.all([queue.getActive(), queue.getWaitingCount()]);
    return { holderPid: active?.processedBy ? Number(active.processedBy) : null, waiting };
  });
}
