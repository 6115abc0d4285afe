import type { Sources, StepEvent } from '../../machines/workflow/events.ts';
import { reduceRun } from '../../machines/workflow/machine.ts';
import type { CommandStep } from '../../machines/workflow/plan.ts';
import type { Run, Task } from '../../machines/workflow/record.ts';
import { runHasEnded } from '../../machines/workflow/state.ts';
import { dueAt, hasWorkNow, tasksOf } from '../../machines/workflow/tasks.ts';
import type { Services } from '../../src/engine/services.ts';
import { messageOf, SurfError } from '../../src/base/errors.ts';
import { RunFiles } from '../../src/store/run-files.ts';
import { Wakeup } from '../../src/base/time.ts';
import { isStored } from '../../src/store/archive-read.ts';
import { storeTime } from '../../src/store/connection.ts';
import { commitRun, controlRun, loadRun } from '../../src/store/runs.ts';
import type { StepContext } from './context.ts';
import { matches } from './matches.ts';
import { beginningOf, cancelRounds } from './rounds.ts';
import { collectStep, takeStep } from './step.ts';

/** A shorter wait is spent in the job: leaving it and coming back would cost more. */
const SHORT_WAIT_MS = 250;
const SAFETY_POLL_MS = 5000;
/** Commands whose work is to wait for something else, which may be another run. */
const WAITS = /^(wait\b|(oracle )?result$|web-ai (poll|watch|sessions)$)/;
/** How long a step keeps its run's slot: one of those, and any other. */
const [WAIT_SLOT_MS, WORK_SLOT_MS] = [1000, 30_000];

/** Takes one run as far as it can go for now: it commits each transition, then takes the steps that the transition began. */
export class Driver {
  private run!: Run;
  private revision = 0;
  /** Redis's clock, less ours. */
  private clockOffset = 0;
  private isBehind = false;
  private shouldLook = true;
  private context!: StepContext;
  private readonly files: RunFiles;
  private readonly changed = new Wakeup();
  private readonly over = new AbortController();
  private readonly underWay = new Set<Promise<void>>();
  /** The latest look at each round, while it is under way. */
  private readonly looks = new Map<string, Promise<StepEvent | undefined>>();
  private readonly reports: StepEvent[] = [];
  /** Those of `underWay` that have not outlasted their time in the slot. */
  private readonly working = new Set<Promise<void>>();

  constructor(
    private readonly services: Services,
    private readonly id: string,
    /** Told what the run waits for, before each look at it. */
    private readonly onAwaiting: (beginnings: string[]) => void,
    /** Told when every step that is under way has outlasted its time in the slot. */
    private readonly onWaiting: () => void,
  ) {
    this.files = new RunFiles(services.paths, id);
  }

  /** News of a commit. Our own are counted before they are made, so their news is never ahead. */
  hear(revision: number): void {
    if (revision <= this.revision) return;
    this.isBehind = true;
    this.changed.ring();
  }

  lookAtRounds(): void {
    this.shouldLook = true;
    this.changed.ring();
  }

  async drive(): Promise<void> {
    const { store, log } = this.services;
    await using _ = this.files;
    if (!(await isStored(store, this.id))) return this.onAwaiting([]);
    await this.reload();
    try {
      if (!runHasEnded(this.run.state)) await this.go();
    } catch (err) {
      if (err instanceof SurfError) throw err;
      log.error({ run: this.id, err }, 'A workflow run cannot go on.');
      const problem = { code: 'internal', message: `The run could not go on (${messageOf(err)}).` };
      this.over.abort();
      this.onAwaiting([]);
      this.run = (await controlRun(store, this.id, () => ({ type: 'doubted', problem }))).run;
    } finally {
      this.over.abort();
      await Promise.all(this.underWay);
    }
    if (runHasEnded(this.run.state)) await this.tidy();
  }

  private async go(): Promise<void> {
    const [plan, secrets] = await Promise.all([this.files.plan(), this.files.secrets()]);
    const sources: Sources = { plan, read: this.files.read, matches };
    this.context = { services: this.services, sources, secrets, signal: this.over.signal };
    this.clockOffset = (await storeTime(this.services.store)) - Date.now();
    await this.apply({ type: 'recovered' });

    while (!runHasEnded(this.run.state)) {
      if (this.isBehind) await this.reload();
      else if (this.reports.length > 0) await this.apply(this.reports.shift()!);
      else if (this.shouldLook) this.look();
      else {
        const waitMs = this.msUntilNeeded();
        if (waitMs > SHORT_WAIT_MS && this.underWay.size === 0) return;
        if (this.underWay.size > 0 && this.working.size === 0) this.onWaiting();
        if (waitMs > 0) await this.changed.wait(Math.min(waitMs, SAFETY_POLL_MS));
        if (this.msUntilNeeded() <= 0 && this.reports.length === 0) await this.apply({ type: 'woke' });
      }
    }
  }

  /** Steps that are under way report by themselves, so this is about the rest. */
  private msUntilNeeded(): number {
    const strands = this.run.strands.map((strand) =>
      strand.task?.status === 'running' ? { ...strand, task: { ...strand.task, status: 'awaiting' as const } } : strand,
    );
    const rest = { ...this.run, strands };
    if (!hasWorkNow(rest) && tasksOf(rest, 'failed').length > 0) return Infinity;
    return (dueAt(rest) ?? Infinity) - (Date.now() + this.clockOffset);
  }

  private async reload(): Promise<void> {
    this.isBehind = false;
    ({ run: this.run, revision: this.revision } = await loadRun(this.services.store, this.id));
  }

  private async apply(event: StepEvent): Promise<void> {
    const { store } = this.services;
    for (; ; await this.reload()) {
      const at = Date.now() + this.clockOffset;
      const reduction = reduceRun(this.run, { ...event, sources: this.context.sources, at });
      if (!reduction) return;
      const { run, marks, values, areNeeded } = reduction;
      await this.files.write(this.run.valueBytes, values, areNeeded);
      if (!(await commitRun(store, { run: this.run, revision: this.revision++ }, run, event.type, marks))) continue;
      this.run = run;
      // Only what this very commit began: a step that is merely found running may be somebody else's.
      const began = ({ number }: Task): boolean =>
        marks.some((mark) => mark.number === number && mark.status === 'running');
      for (const strand of run.strands)
        if (strand.task?.status === 'running' && began(strand.task))
          this.track(takeStep(this.context, run, strand), strand.task);
      if (marks.some(({ status }) => status === 'awaiting')) this.shouldLook = true;
      return;
    }
  }

  private look(): void {
    const tasks = tasksOf(this.run, 'awaiting');
    this.shouldLook = false;
    this.onAwaiting(tasks.map(({ child }) => beginningOf(child!)));
    const { run } = this;
    for (const strand of run.strands.filter(({ task }) => task?.status === 'awaiting')) {
      const which = `${strand.task!.number} ${strand.task!.child}`;
      // One at a time, since collecting a round may write its files.
      const look: Promise<StepEvent | undefined> = Promise.resolve(this.looks.get(which))
        .then((found) => found ?? collectStep(this.context, run, strand))
        .finally(() => this.looks.get(which) === look && this.looks.delete(which));
      this.looks.set(which, look);
      this.track(look, strand.task!);
    }
  }

  private track(work: Promise<StepEvent | undefined>, { node }: Task): void {
    const { tool } = this.context.sources.plan.nodes[node] as CommandStep;
    const outlast = (): void => {
      this.working.delete(tracked);
      this.changed.ring();
    };
    const timer = setTimeout(outlast, WAITS.test(tool) ? WAIT_SLOT_MS : WORK_SLOT_MS);
    const tracked = work.then((event) => {
      clearTimeout(timer);
      this.working.delete(tracked);
      this.underWay.delete(tracked);
      if (event) this.reports.push(event);
      this.changed.ring();
    });
    this.underWay.add(tracked);
    this.working.add(tracked);
  }

  /** A failed run keeps its secrets and its rounds, since it may be resumed. */
  private async tidy(): Promise<void> {
    this.onAwaiting([]);
    if (dueAt(this.run) === null) return;
    await this.files.forgetSecrets();
    if (this.run.state === 'cancelled') await cancelRounds(this.services, this.run);
    await controlRun(this.services.store, this.id, () => ({ type: 'tidied' }));
  }
}
