const numbersOf = (version: string): number[] => version.split('.').map((part) => Number.parseInt(part, 10));

/** Positive if `one` is the later version, 0 if they are equal. `localeCompare` would first take 10 ms to load a collator. */
export function compareVersions(one: string, other: string): number {
  const [ones, others] = [numbersOf(one), numbersOf(other)];
  const differences = [...ones, ...others].map((_, at) => (ones[at] ?? 0) - (others[at] ?? 0));
  return differences.find(Boolean) ?? 0;
}

export const isAtLeast = (version: string, least: string): boolean => compareVersions(version, least) >= 0;
