/**
 * The rule that no round retries without end in silence. Whatever sends a round back is counted, and at the limit the
 * round is parked with the last error or, where only waiting can help, its wait is announced once.
 */
import type { FailedAttempt } from './events.ts';
import { isOverdue, STABLE_AFTER_MS } from './policy.ts';
import type { Problem, ProblemCode } from './problems.ts';
import type { RoundContext } from './record.ts';

/** The limit on fruitless attempts. They are counted, not timed, so that a machine's sleep parks nothing. */
export const MAX_FRUITLESS = 20;
/** The setbacks that a round may have once it has resumed by itself, before it is parked again. */
export const TRIAL_SETBACKS = 4;

const REREAD_STEP_MS = 250;

export const KEEPS_EVICTING =
  "Another extension keeps putting a frame in the round's tab, and Chrome then detaches surf.";

/** The browser's refusals that have a known cause, each with the number of attempts that shows it to be lasting. */
const refusals: Partial<Record<string, number>> = { debugging_cancelled: 1, extension_conflict: 6 };

/** Whether only waiting can cure an error: the browser or the daemon is away, or the site's file is damaged or gone. */
export const isWaitedOut = (code: string): boolean =>
  /^(browser_|engine_unavailable|file_damaged|unknown_provider)/.test(code);

export const isLasting = ({ code, attempts }: FailedAttempt): boolean => attempts >= (refusals[code] ?? MAX_FRUITLESS);

/** The problem with which a lasting error parks a round. */
export function problemOfAttempt({ code, message, attempts }: FailedAttempt, hasTab: boolean): Problem {
  if (code in refusals) return { code: code as ProblemCode, message };
  const last = `${attempts} attempts. The last error: ${message}`;
  return hasTab
    ? { code: 'tab_refused', message: `The round's tab could not be used in ${last}` }
    : { code: 'stalled', message: `The round could not be started in ${last}` };
}

/** The round's setbacks in a row. An answer that was followed for a while is progress, until the deadline. */
export function setbacksOf(round: RoundContext, at: number): number {
  const hasProgressed = round.sent === 'yes' && at - round.updatedAt > STABLE_AFTER_MS && !isOverdue(round, at);
  return hasProgressed ? 0 : round.counts.setbacks;
}

/**
 * The pause before an answer that changed during its capture is read again. A page may redraw a finished answer for some
 * seconds, as for formulas or citations, and without a pause that would use up the attempts at once.
 */
export const rereadPauseMs = ({ counts }: RoundContext): number => counts.setbacks * REREAD_STEP_MS;

/** Whether the round has waited long enough for its notice. */
export const hasWaitedLong = ({ counts }: RoundContext): boolean => counts.waits >= MAX_FRUITLESS;
