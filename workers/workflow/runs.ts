import type { Services } from '../../src/engine/services.ts';
import { startScheduled } from '../../src/engine/workflows/schedules.ts';
import { hasEnded } from '../../machines/round/state.ts';
import { Wakeup } from '../../src/base/time.ts';
import type { EngineEvent } from '../../src/store/event-bus.ts';
import { serveQueue } from '../../src/store/queues.ts';
import { enqueueRuns, runQueueName, type RunJob } from '../../src/store/run-queue.ts';
import { awaitingRuns, dueRuns } from '../../src/store/runs.ts';
import { Driver } from './driver.ts';

/** Runs that are at work at once. Those that sleep or wait, in a step or between steps, are not counted. */
const SLOTS = 32;
/** News is pushed. This makes up for what was lost, and for a timer that the machine's sleep has put off. */
const SAFETY_POLL_MS = 30_000;

/** Gives each of this machine's runs a job when, and only while, it has something to do. One timer serves them all. */
export class Runs {
  private readonly changed = new Wakeup();
  private readonly drivers = new Map<string, Driver>();
  /** Those that have a job, which has not begun. */
  private readonly queued = new Set<string>();
  /** Those that should look at their rounds. */
  private readonly wanted = new Set<string>();
  /** How the ids of the rounds that each run waits for begin. */
  private readonly awaited = new Map<string, string[]>();
  /** Those whose driver failed, which are left until the next safety poll. */
  private readonly resting = new Set<string>();
  private polledAt = 0;

  constructor(private readonly services: Services) {}

  async serveForever(): Promise<never> {
    const { store, eventBus, machine, settings, log } = this.services;
    const worker = serveQueue<RunJob, void>(
      store,
      runQueueName(machine),
      settings.lockSeconds * 1000,
      ({ data, id }) => ('run' in data ? this.drive(data.run) : startScheduled(this.services, data.schedule, id!)),
    );
    worker.concurrency = SLOTS;
    worker.on('error', ({ message }) => log.debug(message));
    worker.on('failed', (job, err) => log.error({ ...job?.data, err }, "A workflow's job failed."));
    eventBus.listen((item) => this.hear(item));
    for (;;) {
      const nextInMs = await this.queueDue().catch((err: unknown) => {
        log.error({ err }, 'Queuing workflow runs failed.');
        return SAFETY_POLL_MS;
      });
      await this.changed.wait(Math.min(nextInMs, SAFETY_POLL_MS));
    }
  }

  private hear(item: EngineEvent): void {
    if (item.kind === 'resync') {
      this.polledAt = 0;
      for (const driver of this.drivers.values()) driver.hear(Infinity);
      this.changed.ring();
    }
    if (item.kind === 'run' && item.machine === this.services.machine) {
      const driver = this.drivers.get(item.run);
      if (driver) driver.hear(item.revision);
      else this.changed.ring();
    }
    if (item.kind !== 'change' || !hasEnded(item.change.state)) return;
    for (const [id, beginnings] of this.awaited)
      if (beginnings.some((start) => item.id.startsWith(start))) this.want(id);
  }

  private want(id: string): void {
    this.wanted.add(id);
    this.drivers.get(id)?.lookAtRounds();
    this.changed.ring();
  }

  private async queueDue(): Promise<number> {
    const { store, machine } = this.services;
    if (Date.now() - this.polledAt >= SAFETY_POLL_MS) {
      this.polledAt = Date.now();
      this.resting.clear();
      this.queued.clear();
      for (const id of await awaitingRuns(store, machine)) this.want(id);
    }
    const { ids, nextInMs } = await dueRuns(store, machine);
    const isIdle = (id: string): boolean => !this.drivers.has(id) && !this.queued.has(id) && !this.resting.has(id);
    const idle = [...new Set([...ids, ...this.wanted])].filter(isIdle);
    for (const id of idle) this.queued.add(id);
    if (idle.length > 0) await enqueueRuns(store, machine, idle);
    return nextInMs;
  }

  /**
   * The job is the run's slot. It ends early if the run only waits in a step, and the driver goes on without it: after a
   * crash the run is due, and so gets another. A second job for a run that is being driven has nothing to do.
   */
  private drive(id: string): Promise<void> {
    this.queued.delete(id);
    return new Promise((endJob) => {
      if (this.drivers.has(id)) return endJob();
      const onAwaiting = (beginnings: string[]): void => {
        this.wanted.delete(id);
        if (beginnings.length > 0) this.awaited.set(id, beginnings);
        else this.awaited.delete(id);
      };
      const driver = new Driver(this.services, id, onAwaiting, endJob);
      this.drivers.set(id, driver);
      void driver
        .drive()
        .catch((err: unknown) => {
          this.resting.add(id);
          this.services.log.error({ run: id, err }, 'Driving a workflow run failed.');
        })
        .finally(() => {
          this.drivers.delete(id);
          this.changed.ring();
          endJob();
        });
    });
  }
}
