import { z } from 'zod';
import { RECORD_VERSION, roundSchema, type Round } from '../../machines/round/record.ts';
import { parseJson } from '../contract/lines.ts';

type Stored = Record<string, unknown>;

/** `migrations[n]` takes a record of version n to n + 1. They run on load; the next commit stores the result. */
export type Migrations = Record<number, (record: Stored) => Stored>;
const migrations: Migrations = {};

export type Parsed = { round: Round } | { flaw: string };

export function parseRecord(text: string, steps: Migrations = migrations): Parsed {
  let record = parseJson(text) as Stored | null | undefined;
  if (typeof record?.version !== 'number') return { flaw: 'it is not a record' };
  if (record.version > RECORD_VERSION) return { flaw: `a newer surf wrote it (format ${record.version})` };
  for (let version = record.version; version < RECORD_VERSION; version++) {
    const migrate = steps[version];
    if (!migrate) return { flaw: `its format (${version}) is unknown` };
    record = { ...migrate(record), version: version + 1 };
  }
  const parsed = roundSchema.safeParse(record);
  return parsed.success
    ? { round: parsed.data }
    : { flaw: z.prettifyError(parsed.error).replaceAll(/✖|\s+/g, ' ').trim().slice(0, 300) };
}
