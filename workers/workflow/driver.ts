import type { Sources, StepEvent } from '../../machines/workflow/events.ts';
import { reduceRun } from '../../machines/workflow/machine.ts';
import type { CommandStep } from '../../machines/workflow/plan.ts';
import type { Run, Task } from '../../machines/workflow/record.ts';
import { runHasEnded } from '../../machines/workflow/state.ts';
import { dueAt, hasWorkNow, tasksOf } from '../../machines/workflow/tasks.ts';
import { messageOf, SurfError } from '../../src/base/errors.ts';
import { Wakeup } from '../../src/base/time.ts';
import type { Services } from '../../src/engine/services.ts';
import { isStored } from '../../src/store/archive-read.ts';
import { storeTime } from '../../src/store/connection.ts';
import { RunFiles } from '../../src/store/run-files.ts';
import { commitRun, controlRun, loadRun } from '../../src/store/runs.ts';
import type { StepContext } from './step-context.ts';
import { matches } from './matches.ts';
import { cancelRounds, idPrefixOf } from './rounds.ts';
import { collectStep, takeStep } from './step.ts';

/** A wait shorter than this is spent in the job, since leaving it and coming back would cost more. */
const SHORT_WAIT_MS = 250;
const SAFETY_POLL_MS = 5000;
/** Commands whose work is to wait for something else, which may be another run. */
const WAITS = /^(wait\b|(oracle )?result$|web-ai (poll|watch|sessions)$)/;
/** How long a step keeps its run's slot, if it is such a wait and if it is not. */
const [WAIT_SLOT_MS, WORK_SLOT_MS] = [1000, 30_000];

/** Takes one run as far as it can go for now. It commits each transition, then takes the steps that this began. */
export class Driver {
  private run!: Run;
  private revision = 0;
  /** Redis's clock, less ours. */
  private clockOffset = 0;
  private isStale = false;
  private shouldCheckRounds = true;
  private context!: StepContext;
  private readonly files: RunFiles;
  private readonly changed = new Wakeup();
  private readonly ended = new AbortController();
  private readonly inFlight = new Set<Promise<void>>();
  /** The latest check of each round, while it is in flight. */
  private readonly roundChecks = new Map<string, Promise<StepEvent | undefined>>();
  private readonly reports: StepEvent[] = [];
  /** The work in flight that has not yet used up its time in the run's slot. */
  private readonly holdingSlot = new Set<Promise<void>>();

  constructor(
    private readonly services: Services,
    private readonly id: string,
    /** Gets the id prefixes of the rounds that the run waits for, before each check of them. */
    private readonly onAwaiting: (prefixes: string[]) => void,
    /** Called when no step in flight holds the run's slot any more. */
    private readonly onWaiting: () => void,
  ) {
    this.files = new RunFiles(services.paths, id);
  }

  /** Reloads the run after another's commit. Our own are counted beforehand, so they never look newer. */
  onCommit(revision: number): void {
    if (revision <= this.revision) return;
    this.isStale = true;
    this.changed.ring();
  }

  recheckRounds(): void {
    this.shouldCheckRounds = true;
    this.changed.ring();
  }

  async drive(): Promise<void> {
    const { store, log } = this.services;
    await using _ = this.files;
    if (!(await isStored(store, this.id))) return this.onAwaiting([]);
    await this.reload();
    try {
      if (!runHasEnded(this.run.state)) await this.advance();
    } catch (err) {
      if (err instanceof SurfError) throw err;
      log.error({ run: this.id, err }, 'A workflow run cannot go on.');
      const problem = { code: 'internal', message: `The run could not go on (${messageOf(err)}).` };
      this.ended.abort();
      this.onAwaiting([]);
      this.run = (await controlRun(store, this.id, () => ({ type: 'doubted', problem }))).run;
    } finally {
      this.ended.abort();
      await Promise.all(this.inFlight);
    }
    if (runHasEnded(this.run.state)) await this.cleanUp();
  }

  private async loadPlan(): Promise<void> {
    const [plan, secrets] = await Promise.all([this.files.plan(this.run.correction), this.files.secrets()]);
    const sources: Sources = { plan, read: this.files.read, matches };
    this.context = { services: this.services, runId: this.run.id, sources, secrets, signal: this.ended.signal };
  }

  private async advance(): Promise<void> {
    await this.loadPlan();
    this.clockOffset = (await storeTime(this.services.store)) - Date.now();
    await this.apply({ type: 'recovered' });

    while (!runHasEnded(this.run.state)) {
      if (this.isStale) await this.reload();
      else if (this.reports.length > 0) await this.apply(this.reports.shift()!);
      else if (this.shouldCheckRounds) this.checkRounds();
      else {
        const waitMs = this.msUntilNeeded();
        if (waitMs > SHORT_WAIT_MS && this.inFlight.size === 0) return;
        if (this.inFlight.size > 0 && this.holdingSlot.size === 0) this.onWaiting();
        if (waitMs > 0) await this.changed.wait(Math.min(waitMs, SAFETY_POLL_MS));
        if (this.msUntilNeeded() <= 0 && this.reports.length === 0) await this.apply({ type: 'woke' });
      }
    }
  }

  /** The time until the run is next due. Steps in flight are left out, since they report by themselves. */
  private msUntilNeeded(): number {
    const strands = this.run.strands.map((branch) =>
      branch.task?.status === 'running' ? { ...branch, task: { ...branch.task, status: 'awaiting' as const } } : branch,
    );
    const rest = { ...this.run, strands };
    if (!hasWorkNow(rest) && tasksOf(rest, 'failed').length > 0) return Infinity;
    return (dueAt(rest) ?? Infinity) - (Date.now() + this.clockOffset);
  }

  private async reload(): Promise<void> {
    this.isStale = false;
    const before = this.run as Run | undefined;
    ({ run: this.run, revision: this.revision } = await loadRun(this.services.store, this.id));
    if (before && before.correction !== this.run.correction) await this.loadPlan();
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
      // Only steps that this commit began are taken: one that is merely found running may be another driver's.
      const began = ({ number }: Task): boolean =>
        marks.some((mark) => mark.number === number && mark.status === 'running');
      for (const branch of run.strands)
        if (branch.task?.status === 'running' && began(branch.task))
          this.track(takeStep(this.context, run, branch), branch.task);
      if (marks.some(({ status }) => status === 'awaiting')) this.shouldCheckRounds = true;
      return;
    }
  }

  private checkRounds(): void {
    const tasks = tasksOf(this.run, 'awaiting');
    this.shouldCheckRounds = false;
    this.onAwaiting(tasks.map(({ child }) => idPrefixOf(child!)));
    const { run } = this;
    for (const branch of run.strands.filter(({ task }) => task?.status === 'awaiting')) {
      const which = `${branch.task!.number} ${branch.task!.child}`;
      // Checks of one round run one at a time, since collecting it may write its files.
      const check: Promise<StepEvent | undefined> = Promise.resolve(this.roundChecks.get(which))
        .then((found) => found ?? collectStep(this.context, run, branch))
        .finally(() => this.roundChecks.get(which) === check && this.roundChecks.delete(which));
      this.roundChecks.set(which, check);
      this.track(check, branch.task!);
    }
  }

  private track(work: Promise<StepEvent | undefined>, { node }: Task): void {
    const { tool } = this.context.sources.plan.nodes[node] as CommandStep;
    const releaseSlot = (): void => {
      this.holdingSlot.delete(tracked);
      this.changed.ring();
    };
    const timer = setTimeout(releaseSlot, WAITS.test(tool) ? WAIT_SLOT_MS : WORK_SLOT_MS);
    const tracked = work.then((event) => {
      clearTimeout(timer);
      this.holdingSlot.delete(tracked);
      this.inFlight.delete(tracked);
      if (event) this.reports.push(event);
      this.changed.ring();
    });
    this.inFlight.add(tracked);
    this.holdingSlot.add(tracked);
  }

  /** Drops an ended run's secrets, and a cancelled one's rounds. A failed run keeps both, to be resumed. */
  private async cleanUp(): Promise<void> {
    this.onAwaiting([]);
    if (dueAt(this.run) === null) return;
    await this.files.forgetSecrets();
    if (this.run.state === 'cancelled') await cancelRounds(this.services, this.run);
    await controlRun(this.services.store, this.id, () => ({ type: 'tidied' }));
  }
}
