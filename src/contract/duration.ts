import { parseDuration } from '../../machines/duration.ts';
import { MAX_DURATION_SECONDS } from '../base/limits.ts';

export { parseDuration };

export const DURATION_FORMS = 'a time such as 45, 30s, 90m, 2h or 1d';

/** Whether a timer can be set for this long. */
export function isTimerLength(ms: number): boolean {
  return ms <= MAX_DURATION_SECONDS * 1000;
}

/** How long a command waits for its job. */
export const waitMsOf = ({ wait, timeout }: { wait?: boolean; timeout?: string | number }): number =>
  timeout === undefined ? (wait ? Infinity : 0) : parseDuration(timeout);
