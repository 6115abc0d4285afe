type Stored = Record<string, unknown>;

/** `migrations[n]` takes a value of version n to n + 1. They run on load; the next write stores the result. */
export type Migrations = Record<number, (stored: Stored) => Stored>;

export interface Flaw {
  flaw: string;
  isNewer?: true;
}

/** Brings a stored round, run or plan up to the `current` version, or says why that cannot be done. */
export function migrate(stored: unknown, current: number, migrations: Migrations): { value: Stored } | Flaw {
  let value = stored as Stored | null | undefined;
  if (typeof value?.version !== 'number') return { flaw: 'it is not a record' };
  if (value.version > current) return { flaw: `a newer surf wrote it (format ${value.version})`, isNewer: true };
  for (let version = value.version; version < current; version++) {
    const step = migrations[version];
    if (!step) return { flaw: `its format (${version}) is unknown` };
    try {
      value = { ...step(value), version: version + 1 };
    } catch (error) {
      return { flaw: `it could not be migrated from format ${version} (${(error as Error).message})` };
    }
  }
  return { value };
}
