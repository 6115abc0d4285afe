import { Dice } from './dice.ts';
import { Faults } from './faults.ts';
import { Scheduler } from './scheduler.ts';
import { Site } from './site.ts';
import { Store } from './store.ts';

/** A safeguard to leave out, which shows that the simulation can fail. */
export type Sabotage = 'no_latch' | 'no_epoch_check' | 'click_before_commit' | 'recovery_clicks';

/** What every part of one run shares. */
export class World {
  readonly trace: string[] = [];
  /** Absent unless the run is traced, so that `note?.()` does not even build its line. */
  readonly note?: (line: string) => void;
  readonly dice: Dice;
  readonly clock: Scheduler;
  readonly faults: Faults;
  readonly site: Site;
  readonly store: Store;

  constructor(
    seed: number,
    traced: boolean,
    readonly sabotage?: Sabotage,
  ) {
    this.dice = new Dice(seed);
    this.clock = new Scheduler(this.dice);
    const startedAt = this.clock.now;
    if (traced) this.note = (line) => this.trace.push(`${String(this.clock.now - startedAt).padStart(7)} ms  ${line}`);
    this.faults = new Faults(this.dice, this.clock, this.note);
    this.site = new Site(this.dice, this.clock, this.faults, this.note);
    this.store = new Store(this.dice, this.clock, this.faults, this.note);
  }
}
