import { failureOf } from '../base/errors.ts';
import type { Observation } from '../contract/page/observation.ts';
import type { Acted, TraceRow, Verification } from '../contract/page/semantic-views.ts';
import { verify } from './decide.ts';
import type { Choice, Judge } from './judge.ts';
import { isWrite, labelOf, WriteLog, type Action } from './menu.ts';
import { needsAllowRef, type Leave, type Thresholds } from './options.ts';
import { fingerprintOf, isUnchanged, mayHaveActed, type SemanticPage } from './page.ts';

export const MAX_ACT_CALLS = 17;
const MAX_REFRESHES = 2;
const MAX_UNCHANGED = 2;

export interface ActOptions {
  goal: string;
  maxSteps: number;
  leave: Leave;
  /** The names of the inputs. */
  slots: string[];
  thresholds: Thresholds;
  vision: boolean;
  /** Aborts when the time is up. An action that has begun is still seen through. */
  deadline: AbortSignal;
}

type Reason = Acted['stopReason'];

/** Ends a run. It is thrown, since any part of a step may end it. */
class Stop extends Error {
  constructor(
    readonly reason: Reason,
    message: string,
    readonly extra: Partial<Acted> = {},
  ) {
    super(message);
  }
}

function stopFor(reason: Reason, error: unknown): Stop {
  const { code, message } = failureOf(error);
  return new Stop(reason, message, { errorCode: code });
}

/** One run towards a goal: observe, choose, check, act and verify, until one of them says to stop. */
class ActRun {
  readonly trace: TraceRow[] = [];
  verification: Verification | undefined;
  vision: Acted['vision'];
  private readonly written = new WriteLog();
  /** What has been done, in the words that the judge is told. */
  private readonly history: string[] = [];
  private origin: string | undefined;
  private refreshes = 0;

  constructor(
    private readonly page: SemanticPage,
    private readonly judge: Judge,
    private readonly options: ActOptions,
  ) {}

  async run(first: Observation): Promise<never> {
    const { leave, slots, maxSteps } = this.options;
    let seen = this.accept(first);
    let unchanged = 0;
    while (this.history.length < maxSteps) {
      const menu = { leave, slots, written: this.written };
      const choice = await this.orStop('decision_failed', () => this.judge.chooseAction(seen, menu, this.history));
      const { action } = choice;
      if (!action || isWrite(action)) this.assertNotBlocked(choice);
      if (!action) return this.conclude(seen, choice);

      const row = this.rowFor(action, choice);
      if (!(await this.take(action, seen, row))) {
        if (++this.refreshes > MAX_REFRESHES) throw new Stop('stale_observation', 'The page keeps changing.');
        seen = await this.observe('action_failed');
        continue;
      }
      const before = fingerprintOf(seen);
      seen = await this.observe('verification_failed');
      if ((await this.verify(seen)) === 'uncertain' && isWrite(action))
        throw new Stop('uncertain', 'The write was made, but the page does not show whether the goal was reached.');
      unchanged = fingerprintOf(seen) === before ? unchanged + 1 : 0;
      if (unchanged === MAX_UNCHANGED) throw new Stop('no_progress', 'Two actions in a row changed nothing.');
    }
    throw new Stop('step_budget', `The goal was not reached in ${maxSteps} steps.`);
  }

  private async orStop<Value>(reason: Reason, work: () => Promise<Value>): Promise<Value> {
    this.assertTimeLeft();
    return work().catch((error: unknown) => {
      this.assertTimeLeft();
      throw stopFor(reason, error);
    });
  }

  private assertTimeLeft(): void {
    if (this.options.deadline.aborted) throw new Stop('time_budget', 'The time is up.');
  }

  /** Takes an observation for the judge, unless it is of another origin than the run began on. */
  private accept(seen: Observation): Observation {
    if (seen.origin !== (this.origin ??= seen.origin))
      throw new Stop('action_failed', `The tab has left for ${seen.origin}.`, { errorCode: 'origin_changed' });
    if (seen.icons) this.vision = { tiles: seen.icons.tiles, skipped: seen.icons.skipped };
    return seen;
  }

  private async observe(reason: Reason): Promise<Observation> {
    return this.accept(await this.orStop(reason, () => this.page.observe(lookOf(this.options))));
  }

  /** Ends the run if the goal has been reached. */
  private async verify(seen: Observation): Promise<Verification['status']> {
    const { thresholds } = this.options;
    const withoutIcons = { ...seen, icons: undefined };
    this.verification = await this.orStop('verification_failed', () =>
      verify(this.judge, withoutIcons, thresholds, this.history),
    );
    if (this.verification.status === 'satisfied') throw new Stop('complete', 'The goal was reached.');
    return this.verification.status;
  }

  /** Ends a run whose judge has chosen to stop. That choice alone is no proof that the goal was reached. */
  private async conclude(seen: Observation, { decision }: Choice): Promise<never> {
    if (!this.verification) await this.verify(seen);
    const advice = this.options.leave.mayWrite ? '' : ' A click or a fill needs --allow-write.';
    throw new Stop('uncertain', `The page does not show the goal as reached, and no action was chosen.${advice}`, {
      decision,
    });
  }

  private assertNotBlocked({ prerequisites }: Choice): void {
    const appliedThreshold = this.options.thresholds['prerequisite-blocked'];
    if (prerequisites?.label === 'blocked' && prerequisites.probability >= appliedThreshold)
      throw new Stop('prerequisite_blocked', 'The page lacks something that the goal needs.', {
        decision: prerequisites,
        appliedThreshold,
      });
  }

  /** The trace's row for a chosen action. Stops the run unless the choice is sure enough to act on. */
  private rowFor(action: Action, choice: Choice): Omit<TraceRow, 'result'> {
    const { leave, thresholds } = this.options;
    const { decision, prerequisites, hasRealProbabilities, writeCount } = choice;
    const isExact = leave.refs.length === 1 && writeCount === 1;
    const appliedThreshold = thresholds[!isWrite(action) ? 'find' : isExact ? 'exact-ref-write' : 'write'];
    const unsure = (message: string) => new Stop('uncertain', message, { decision, appliedThreshold });
    if (isWrite(action) && !hasRealProbabilities && leave.refs.length === 0)
      throw unsure(needsAllowRef(action.control.ref));
    if (decision.probability < appliedThreshold)
      throw unsure(`${decision.label} has ${decision.probability.toFixed(2)}, and needs ${appliedThreshold}.`);
    const needed = thresholds['prerequisite-supported'];
    if (isWrite(action) && prerequisites && (prerequisites.label !== 'supported' || prerequisites.probability < needed))
      throw new Stop('uncertain', `It is not clear that the page is ready for ${decision.label}.`, {
        decision: prerequisites,
        appliedThreshold: needed,
      });
    const { ref, name, tile } = 'control' in action ? action.control : ({} as Record<string, undefined>);
    const slot = action.kind === 'fill' ? action.slot : undefined;
    const row = { step: this.history.length + 1, kind: action.kind, action: labelOf(action), ref, name, slot };
    return { ...row, tile: tile || undefined, appliedThreshold, logicalProbability: decision.probability };
  }

  /** Does an action, unless its control has changed since it was seen. Returns whether it did. */
  private async take(action: Action, seen: Observation, row: Omit<TraceRow, 'result'>): Promise<boolean> {
    const isFresh = async () => !('control' in action) || isUnchanged(this.page, seen, action.control);
    if (!(await this.orStop('action_failed', isFresh))) {
      this.trace.push({ ...row, result: 'stale' });
      return false;
    }
    this.assertTimeLeft();
    if (isWrite(action)) this.written.add(action, seen);
    this.verification = undefined;
    try {
      await this.page.perform(action);
    } catch (error) {
      this.trace.push({ ...row, result: 'failed' });
      const isUnknown = isWrite(action) && mayHaveActed(error) && failureOf(error).code !== 'origin_changed';
      throw stopFor(isUnknown ? 'outcome_unknown' : 'action_failed', error);
    }
    this.trace.push({ ...row, result: 'executed' });
    this.history.push(row.name ? `${row.action} (${row.name})` : row.action);
    return true;
  }
}

const lookOf = ({ goal, leave, vision }: ActOptions) => ({ query: goal, refs: leave.refs, icons: vision });

/** Works towards a goal. It throws only if the page cannot be observed to begin with. */
export async function act(page: SemanticPage, judge: Judge, options: ActOptions): Promise<Acted> {
  const first = await page.observe(lookOf(options));
  const run = new ActRun(page, judge, options);
  const stop = await run.run(first).catch((error: unknown) => (error instanceof Stop ? error : Promise.reject(error)));
  const { reason: stopReason, message, extra } = stop;
  const { trace, verification, vision } = run;
  return {
    status: stopReason === 'complete' ? 'complete' : 'stopped',
    stopReason,
    message,
    trace,
    verification,
    vision,
    ...extra,
  };
}
