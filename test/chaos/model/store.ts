import type { RoundEvent } from '../../../machines/round/events.ts';
import type { Round } from '../../../machines/round/record.ts';
import { reduce, type Reduction } from '../../../machines/round/reduce.ts';
import { accountOf } from '../../../machines/round/state.ts';
import type { Advance } from '../../../src/store/advance.ts';
import { keys } from '../../../src/store/keys.ts';
import {
  limitsOn,
  indexesOf,
  sideWritesOf,
  type Limit,
  type Indexes,
  type Refusal,
  type Write,
} from '../../../src/store/indexes.ts';
import { requestWith } from '../../machine/requests.ts';
import type { Dice } from './dice.ts';
import type { Faults } from './faults.ts';
import { HOP, type Process, type Scheduler } from './scheduler.ts';

export interface Row {
  round: Round;
  indexes: Indexes;
  /** The operation of each commit; their number is the revision. */
  journal: number[];
  text?: string;
  resends: number;
}

/** A tab's queue, which runs one job at a time, and its epoch. */
export interface TabQueue {
  lock: number | undefined;
  epoch: number;
}

export interface JobLock {
  queue: TabQueue;
  jobId: string;
  token: number;
}

export interface Lease extends JobLock {
  epoch: number;
}

interface Options {
  lease?: Lease;
  text?: string;
  slots?: number;
}

interface Commit extends Options {
  event: RoundEvent;
  reduction: Reduction;
  revision: number;
  operation: number;
  limits: Limit[];
}

type Verdict = 'committed' | 'lease_lost' | Refusal;

const account = accountOf({ request: requestWith() });
const HOLDS = keys.holds(account);
const STOPS = keys.stops(account);
const LAYOUT_FAILURES = keys.layoutFailures(account);
const MAX_RECONNECT_MS = 2000;

/** The Lua scripts, in memory. What a commit checks and writes comes from the real `indexes.ts`. */
export class Store {
  readonly rows: Row[] = [];
  onCommit?: (row: Row) => void;
  /** Counters, and the ends of cooldowns and spacings. */
  private readonly marks = new Map<string, number>();

  constructor(
    private readonly dice: Dice,
    private readonly clock: Scheduler,
    private readonly faults: Faults,
    private readonly note?: (line: string) => void,
  ) {}

  get cooldownLeftMs(): number {
    return Math.max(0, (this.marks.get(STOPS) ?? 0) - this.clock.now);
  }

  create(round: Round): Row {
    const row = { round, indexes: indexesOf(round), journal: [], resends: 0 };
    this.rows.push(row);
    return row;
  }

  claim(row: Row, lock: JobLock): Lease | undefined {
    return holdsJob(row, lock) ? { epoch: ++lock.queue.epoch, ...lock } : undefined;
  }

  *advance(row: Row, event: RoundEvent, { lease, text, slots = 0 }: Options = {}): Process<Advance> {
    for (;;) {
      const { round, journal } = row;
      const heldByAnother = this.rows.some((other) => other !== row && HOLDS in other.indexes);
      const layoutFailures = this.marks.get(LAYOUT_FAILURES) ?? 0;
      const reduction = reduce(round, { at: this.clock.now, account: { heldByAnother, layoutFailures }, ...event });
      if (!reduction) return { outcome: 'ignored', round };

      const limits = limitsOn(round, reduction.round, slots, heldByAnother);
      const commit = { lease, text, event, reduction, limits, revision: journal.length, operation: this.dice.serial() };
      yield HOP;
      let outcome = this.commit(row, commit);
      if (this.faults.strikes('lost_reply', round.id)) {
        yield this.dice.below(MAX_RECONNECT_MS);
        outcome = this.commit(row, commit);
      }
      if (outcome === 'committed') return { outcome, ...reduction };
      this.note?.(`${round.id}: ${event.type} is refused: ${outcome}`);
      if (outcome !== 'stale') return { outcome, round };
    }
  }

  private commit(row: Row, { event, reduction, revision, operation, lease, limits, text }: Commit): Verdict {
    if (row.journal.length !== revision) return row.journal[revision] === operation ? 'committed' : 'stale';
    if (lease && !(holdsJob(row, lease) && lease.queue.epoch === lease.epoch)) return 'lease_lost';
    const reached = limits.find((limit) => this.othersIn(limit, row) >= limit.most);
    if (reached) return reached.refusal;

    const { round, effect } = reduction;
    for (const write of sideWritesOf(row.round, round)) this.write(write);
    row.round = round;
    row.indexes = indexesOf(round);
    row.journal.push(operation);
    row.text = text ?? row.text;
    if (event.type === 'resend') row.resends++;
    this.note?.(
      `${round.id}: ${event.type} → ${round.step} (sent ${round.sent}, ${effect ?? round.problem?.code ?? 'no effect'})`,
    );
    this.onCommit?.(row);
    return 'committed';
  }

  private othersIn({ key, expiring }: Limit, own: Row): number {
    const from = expiring ? this.clock.now : 0;
    const others = this.rows.filter((row) => row !== own && (row.indexes[key] ?? 0) > from);
    return others.length + Number((this.marks.get(key) ?? 0) > from);
  }

  /** Only the writes that a later commit reads. */
  private write([command, key = '', flag, score]: Write): void {
    const mark = this.marks.get(key) ?? 0;
    if (command === 'ZADD' && flag === 'GT') this.marks.set(key, Math.max(mark, Number(score)));
    if (command === 'INCR') this.marks.set(key, mark + 1);
    if (command === 'DEL') this.marks.delete(key);
  }
}

function holdsJob({ round }: Row, { queue, token, jobId }: JobLock): boolean {
  return queue.lock === token && round.jobId === jobId;
}
