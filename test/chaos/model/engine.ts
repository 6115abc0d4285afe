import { problems } from '../../../machines/round/problems.ts';
import type { Round } from '../../../machines/round/record.ts';
import { awaitsAdmission, holdsSlot } from '../../../machines/round/tags.ts';
import { HOP, type Process } from './scheduler.ts';
import type { JobLock, Row } from './store.ts';
import { Tab } from './tab.ts';
import { runJob } from './worker.ts';
import type { World } from './world.ts';

const LOCK_MS = 3000;
const RESTART_MS = 200;
const MAX_OVERSLEEP_MS = 2000;
/** Faults gather where they do most harm: while a latch is armed. */
const ARMED_EXPOSURE = 8;

/** Admission, the queues and the reaper: gives each round that is owed one a slot, a tab and a worker. */
export class Engine {
  private readonly tabs = new Map<number, Tab>();
  private hasNews = false;
  private isReconciling = false;
  private coolsUntil = 0;

  constructor(
    private readonly world: World,
    private readonly slots: number,
  ) {}

  readonly wake = (): void => {
    this.hasNews = true;
    if (this.isReconciling) return;
    this.isReconciling = true;
    this.world.clock.start(this.reconcile());
  };

  private *reconcile(): Process {
    while (this.hasNews) {
      this.hasNews = false;
      for (const row of this.world.store.rows) {
        if (this.mayAdmit(row.round)) yield* this.admit(row);
        if (row.round.jobId !== null) this.startJob(row, row.round.jobId);
      }
    }
    this.isReconciling = false;
  }

  /** Only spares commits that would be refused: the store has the last word. */
  private mayAdmit(round: Round): boolean {
    if (!awaitsAdmission(round)) return false;
    const { store, clock } = this.world;
    const { cooldownLeftMs, rows } = store;
    if (cooldownLeftMs === 0) return rows.filter((row) => holdsSlot(row.round)).length < this.slots;
    if (this.coolsUntil !== clock.now + cooldownLeftMs) clock.after(cooldownLeftMs, this.wake);
    this.coolsUntil = clock.now + cooldownLeftMs;
    return false;
  }

  private *admit(row: Row): Process {
    const { store, dice } = this.world;
    const { id, holdsTab, tabId, conversation } = row.round;
    const place = { tabId: holdsTab ? tabId! : dice.serial(), jobId: `${id}-${row.journal.length}`, conversation };
    const { outcome } = yield* store.advance(
      row,
      { type: 'admitted', profile: row.round.request.profile, ...place },
      { slots: this.slots },
    );
    if (outcome === 'committed' && !this.tabs.has(place.tabId)) this.tabs.set(place.tabId, new Tab(this.world));
  }

  private startJob(row: Row, jobId: string): void {
    const { clock, dice } = this.world;
    const tab = this.tabs.get(row.round.tabId!)!;
    if (tab.queue.lock !== undefined || (row.round.step === 'needsHuman' && !this.looksUsable(row.round, tab))) return;
    const lock = { queue: tab.queue, jobId, token: (tab.queue.lock = dice.serial()) };
    clock.start(this.runAmidFaults(row, tab, lock));
  }

  /** The reaper looks every few seconds. Only the look that finds something is played out. */
  private looksUsable({ problem }: Round, { page }: Tab): boolean {
    return problems[problem!.code] === 'decide' ? !!page?.turn : !this.world.site.trouble;
  }

  private *runAmidFaults(row: Row, tab: Tab, lock: JobLock): Process {
    const { faults } = this.world;
    const { id } = row.round;
    for (const pauseMs of runJob(this.world, row, tab, lock)) {
      const exposure = tab.armedLatch ? ARMED_EXPOSURE : 1;
      if (faults.strikes('closed_tab', id)) tab.close();
      if (faults.strikes('crash', id, exposure)) {
        yield RESTART_MS;
        break;
      }
      if (faults.strikes('freeze', id, exposure)) yield* this.freeze(id, tab, lock);
      else yield pauseMs;
    }
    this.unlock(lock);
  }

  /** Sleeps until the lock has lapsed, and then for a while, or until a successor is about to click. */
  private *freeze(id: string, tab: Tab, lock: JobLock): Process {
    const { clock, dice, note } = this.world;
    const ownLatch = tab.armedLatch;
    yield LOCK_MS;
    this.unlock(lock);
    const wakeAt = clock.now + dice.below(MAX_OVERSLEEP_MS);
    while (clock.now < wakeAt && (tab.armedLatch ?? ownLatch) === ownLatch) yield HOP;
    note?.(`${id}: a frozen worker wakes`);
  }

  private unlock({ queue, token }: JobLock): void {
    if (queue.lock === token) queue.lock = undefined;
    this.wake();
  }
}
