import type { Dice } from './dice.ts';

/** Something that happens in steps. Between two it yields a pause in milliseconds, and anything else may happen. */
export type Process<Result = void> = Generator<number, Result, void>;

/** A pause of no more than the jitter: one message between two programs. */
export const HOP = 0;

const JITTER_MS = 40;
const LAG = { percent: 4, ms: 1500 };

/** Runs processes on a clock of its own, which jumps to whatever is due next. */
export class Scheduler {
  now = Date.UTC(2026, 0, 1);
  private readonly sleepers: { process: Process; wakeAt: number }[] = [];

  constructor(private readonly dice: Dice) {}

  start(process: Process, afterMs = HOP): void {
    const jitterMs = 1 + this.dice.below(this.dice.percent(LAG.percent) ? LAG.ms : JITTER_MS);
    this.sleepers.push({ process, wakeAt: this.now + afterMs + jitterMs });
  }

  after(ms: number, act: () => void): void {
    this.start(once(act), ms);
  }

  /** False if something is still going on after that many steps. */
  runUntilQuiet(maxSteps: number): boolean {
    const { sleepers } = this;
    for (let steps = 0; steps < maxSteps && sleepers.length > 0; steps++) {
      const due = sleepers.reduce((first, other) => (other.wakeAt < first.wakeAt ? other : first));
      sleepers.splice(sleepers.indexOf(due), 1);
      this.now = due.wakeAt;
      const step = due.process.next();
      if (!step.done) this.start(due.process, step.value);
    }
    return sleepers.length === 0;
  }
}

function* once(act: () => void): Process {
  yield HOP;
  act();
}
