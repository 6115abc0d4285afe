import type { Dice } from './dice.ts';
import type { Scheduler } from './scheduler.ts';

/** The chance of each fault in percent, at each moment when it could strike. */
const odds = {
  crash: 1,
  freeze: 1,
  closed_tab: 0.3,
  lost_event: 2,
  repeated_event: 3,
  lost_reply: 3,
  blocked_click: 15,
  swallowed_click: 15,
  cut_request: 15,
  cut_answer: 8,
  unlisted_conversation: 40,
  full_conversation: 50,
  rate_limited: 30,
  signed_out: 30,
  human_check: 15,
  site_unreachable: 15,
  layout_changed: 10,
  cancel: 15,
};

export type Fault = keyof typeof odds;
export const everyFault = Object.keys(odds) as Fault[];

const STORM_MS = 60_000;
/** Each run leaves some faults out and makes others common: an even mix seldom reaches a deep state. */
const WEIGHTS = [0, 0, 1, 1, 3];

/** Decides which faults strike. They all stop after a while, and then every round must come to rest. */
export class Faults {
  readonly struck: Partial<Record<Fault, number>> = {};
  private readonly odds = { ...odds };
  private readonly calmAt: number;

  constructor(
    private readonly dice: Dice,
    private readonly clock: Scheduler,
    private readonly note?: (line: string) => void,
  ) {
    for (const fault of everyFault) this.odds[fault] *= dice.pick(WEIGHTS);
    this.calmAt = clock.now + STORM_MS;
  }

  strikes(fault: Fault, victim: string, exposure = 1): boolean {
    if (this.clock.now >= this.calmAt || !this.dice.percent(this.odds[fault] * exposure)) return false;
    this.struck[fault] = (this.struck[fault] ?? 0) + 1;
    this.note?.(`${victim}: FAULT ${fault}`);
    return true;
  }
}
