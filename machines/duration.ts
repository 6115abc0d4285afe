const unitSeconds: Record<string, number> = { ms: 0.001, s: 1, m: 60, h: 3600, d: 86_400 };

/** Parses a duration such as `30s` or `2h` to milliseconds, or NaN. A bare number is seconds. */
export function parseDuration(text: string | number): number {
  const [, amount, unit = 's'] = /^(\d+(?:\.\d+)?|\.\d+) ?(ms|s|m|h|d)?$/.exec(String(text).trim()) ?? [];
  return Math.round(Number(amount) * (unitSeconds[unit] ?? NaN) * 1000);
}
