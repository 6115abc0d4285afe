import type { RoundContext } from './record.ts';

/** How many sends may provably fail to land before the round gives up. */
export const MAX_REFUSED_SENDS = 3;
/** After more crashes in a row than this, a round resumes alone, so that it takes no other round down with it. */
export const SUSPECT_CRASHES = 3;
export const MAX_CRASHES = 8;
/** A round that ran for this long before a crash is not blamed for it. */
export const STABLE_AFTER_MS = 30_000;
/** How many unreadable pages in a row are tolerated. The next one holds the account. */
export const LAYOUT_FAILURES_BEFORE_HOLD = 2;
/** How long one round may hold its account's send turn, which keeps the others from typing. */
export const SEND_TURN_MS = 120_000;
const UNREACHABLE_PAUSE_MS = 15_000;
/** The longest limits last a week. A later reset time has been misread, and nothing could lift its cooldown. */
const LONGEST_LIMIT_MS = 8 * 24 * 3_600_000;

export function isOverdue({ deadlineAt }: RoundContext, at: number): boolean {
  return deadlineAt !== null && at >= deadlineAt;
}

export function ranStably(round: RoundContext, at: number): boolean {
  return at - (round.leasedAt ?? 0) > STABLE_AFTER_MS && !isOverdue(round, at);
}

/** When an account may be tried again: at the site's own reset time if that is still to come, or else after a fixed pause. */
export function cooldownEnd(code: string | undefined, { request }: RoundContext, at: number, resetsAt = 0): number {
  if (code === 'site_unreachable') return at + Math.min(UNREACHABLE_PAUSE_MS, request.cooldownMs);
  return resetsAt > at && resetsAt <= at + LONGEST_LIMIT_MS ? Math.ceil(resetsAt) : at + request.cooldownMs;
}
