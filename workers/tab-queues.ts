import type { Worker } from 'bullmq';
import type { Services } from '../src/engine/services.ts';
import { processIdOf } from '../src/home/processes.ts';
import { lockOf, reclaimJobs, serveQueue, tabQueueName, withQueue, type RoundJob } from '../src/store/queues.ts';
import { findRound } from '../src/store/records.ts';
import type { Connections } from './page/connections.ts';
import { runRoundJob } from './round/job.ts';
import { awaitsSignIn, forgetPersonIn } from './round/opening/recheck.ts';

/** A BullMQ worker for each of our open tabs, made when the tab gets a job and closed with the tab. */
export class TabQueues {
  private readonly workers = new Map<number, Worker<RoundJob, void>>();

  constructor(
    private readonly services: Services,
    private readonly connections: Connections,
  ) {}

  get served(): number[] {
    return [...this.workers.keys()];
  }

  serve(tabId: number): void {
    if (this.workers.has(tabId)) return;
    const { store, settings, log } = this.services;
    const worker = serveQueue<RoundJob, void>(
      store,
      tabQueueName(tabId),
      settings.lockSeconds * 1000,
      async (job, token, lockLost) => {
        await this.connections.handOver(tabId);
        await runRoundJob(this.services, lockOf(job, token, tabId), lockLost);
        // Browser commands stay attached long after they end, and a human check can fail under a debugger.
        const round = (await findRound(store, job.data.roundId))?.round;
        if (round && awaitsSignIn(round)) await this.connections.releaseUnused(tabId);
      },
    );
    worker.on('error', ({ message }) => log.debug({ tabId }, message));
    worker.on('failed', (job, err) =>
      log.error({ round: job?.data.roundId, err }, 'A job failed; the reaper will queue it again.'),
    );
    this.workers.set(tabId, worker);
  }

  /** Takes over a tab's jobs from a worker that has died. */
  async inherit(tabId: number): Promise<void> {
    await reclaimJobs(this.services.store, tabQueueName(tabId), (pid) => !processIdOf(pid));
    this.serve(tabId);
  }

  async retire(tabId: number): Promise<void> {
    const worker = this.workers.get(tabId);
    this.workers.delete(tabId);
    await worker?.close();
    forgetPersonIn(tabId);
    await withQueue(this.services.store, tabQueueName(tabId), (queue) => queue.obliterate({ force: true }));
  }
}
