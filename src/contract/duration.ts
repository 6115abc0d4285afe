import { MAX_DURATION_SECONDS } from '../base/limits.ts';

export { parseDuration } from '../../machines/duration.ts';

export const DURATION_FORMS = 'a time such as 45, 30s, 90m, 2h or 1d';

/** Whether a timer can be set for this long. */
export function isTimerLength(ms: number): boolean {
  return ms <= MAX_DURATION_SECONDS * 1000;
}
