import { hasEnded } from '../../machines/round/state.ts';
import { Wakeup } from '../../src/base/time.ts';
import type { Services } from '../../src/engine/services.ts';
import { startScheduled } from '../../src/engine/workflows/schedules.ts';
import type { EngineEvent } from '../../src/store/event-bus.ts';
import { serveQueue } from '../../src/store/queues.ts';
import { enqueueRuns, runQueueName, type RunJob } from '../../src/store/run-queue.ts';
import { awaitingRuns, dueRuns } from '../../src/store/runs.ts';
import type { Driver } from './driver.ts';

/** How many runs may work at once. Those that sleep or wait, in a step or between steps, are not counted. */
const SLOTS = 32;
/** Changes arrive as events. This poll makes up for lost ones, and for a timer that the machine's sleep has delayed. */
const SAFETY_POLL_MS = 30_000;

/** Gives each of this machine's runs a job when, and only while, it has something to do. One timer serves them all. */
export class RunScheduler {
  private readonly changed = new Wakeup();
  private readonly drivers = new Map<string, Driver>();
  /** Runs whose job is queued and has not begun. */
  private readonly queued = new Set<string>();
  /** Runs that should check their rounds. */
  private readonly toRecheck = new Set<string>();
  /** For each run, the id prefixes of the rounds that it waits for. */
  private readonly awaitedPrefixes = new Map<string, string[]>();
  /** Runs whose driver failed. They are left until the next safety poll. */
  private readonly backingOff = new Set<string>();
  private polledAt = 0;

  constructor(private readonly services: Services) {}

  async serveForever(): Promise<never> {
    const { store, eventBus, machine, settings, log } = this.services;
    const worker = serveQueue<RunJob, void>(
      store,
      runQueueName(machine),
      settings.lockSeconds * 1000,
      async ({ data, id }) => {
        if ('run' in data) await this.drive(data.run);
        else if (!data.paused) await startScheduled(this.services, data.schedule, id!);
      },
    );
    worker.concurrency = SLOTS;
    worker.on('error', ({ message }) => log.debug(message));
    worker.on('failed', (job, err) => log.error({ ...job?.data, err }, "A workflow's job failed."));
    eventBus.listen((event) => this.onEvent(event));
    for (;;) {
      const nextInMs = await this.queueDue().catch((err: unknown) => {
        log.error({ err }, 'Queuing workflow runs failed.');
        return SAFETY_POLL_MS;
      });
      await this.changed.wait(Math.min(nextInMs, SAFETY_POLL_MS));
    }
  }

  private onEvent(event: EngineEvent): void {
    if (event.kind === 'resync') {
      this.polledAt = 0;
      for (const driver of this.drivers.values()) driver.onCommit(Infinity);
      this.changed.ring();
    }
    if (event.kind === 'run' && event.machine === this.services.machine) {
      const driver = this.drivers.get(event.run);
      if (driver) driver.onCommit(event.revision);
      else this.changed.ring();
    }
    if (event.kind !== 'change' || !hasEnded(event.change.state)) return;
    for (const [id, prefixes] of this.awaitedPrefixes)
      if (prefixes.some((start) => event.id.startsWith(start))) this.recheck(id);
  }

  private recheck(id: string): void {
    this.toRecheck.add(id);
    this.drivers.get(id)?.recheckRounds();
    this.changed.ring();
  }

  private async queueDue(): Promise<number> {
    const { store, machine } = this.services;
    if (Date.now() - this.polledAt >= SAFETY_POLL_MS) {
      this.polledAt = Date.now();
      this.backingOff.clear();
      this.queued.clear();
      for (const id of await awaitingRuns(store, machine)) this.recheck(id);
    }
    const { ids, nextInMs } = await dueRuns(store, machine);
    const isIdle = (id: string): boolean => !this.drivers.has(id) && !this.queued.has(id) && !this.backingOff.has(id);
    const idle = [...new Set([...ids, ...this.toRecheck])].filter(isIdle);
    for (const id of idle) this.queued.add(id);
    if (idle.length > 0) await enqueueRuns(store, machine, idle);
    return nextInMs;
  }

  /**
   * The job is the run's slot. It ends early if the run only waits in a step, and the driver goes on without it: after a
   * crash the run is due, and so gets another. A second job for a run that is being driven has nothing to do.
   */
  private async drive(id: string): Promise<void> {
    const { Driver } = await import('./driver.ts');
    this.queued.delete(id);
    return new Promise((endJob) => {
      if (this.drivers.has(id)) return endJob();
      const onAwaiting = (prefixes: string[]): void => {
        this.toRecheck.delete(id);
        if (prefixes.length > 0) this.awaitedPrefixes.set(id, prefixes);
        else this.awaitedPrefixes.delete(id);
      };
      const driver = new Driver(this.services, id, onAwaiting, endJob);
      this.drivers.set(id, driver);
      void driver
        .drive()
        .catch((err: unknown) => {
          this.backingOff.add(id);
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
