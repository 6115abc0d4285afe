import { MAX_DURATION_SECONDS } from './limits.ts';

const unitSeconds: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400 };

export const DURATION_FORMS = 'a time such as 45, 30s, 90m, 2h or 1d';

/** Milliseconds, or NaN. A bare number is seconds. */
export function parseDuration(text: string | number): number {
  const [, amount, unit = 's'] = /^(\d+(?:\.\d+)?|\.\d+) ?(ms|s|m|h|d)?$/.exec(String(text).trim()) ?? [];
  return Math.round(Number(amount) * (unitSeconds[unit] ?? NaN) * 1000);
}

/** Whether a timer can count it. */
export function isTimerLength(ms: number): boolean {
  return ms <= MAX_DURATION_SECONDS * 1000;
}
