import { z } from 'zod';
import { RECORD_VERSION, roundSchema, type Round } from '../../machines/round/record.ts';
import { messageOf } from '../contract/errors.ts';
import { parseJson } from '../contract/lines.ts';

type Stored = Record<string, unknown>;

/** `migrations[n]` takes a record of version n to n + 1. They run on load; the next commit stores the result. */
export type Migrations = Record<number, (record: Stored) => Stored>;
const migrations: Migrations = {};

export type Parsed = { round: Round } | { flaw: string; isNewer?: true };

export function parseRecord(text: string, steps: Migrations = migrations): Parsed {
  let record = parseJson(text) as Stored | null | undefined;
  if (typeof record?.version !== 'number') return { flaw: 'it is not a record' };
  if (record.version > RECORD_VERSION)
    return { flaw: `a newer surf wrote it (format ${record.version})`, isNewer: true };
  for (let version = record.version; version < RECORD_VERSION; version++) {
    const migrate = steps[version];
    if (!migrate) return { flaw: `its format (${version}) is unknown` };
    try {
      record = { ...migrate(record), version: version + 1 };
    } catch (error) {
      return { flaw: `it could not be migrated from format ${version} (${messageOf(error)})` };
    }
  }
  const parsed = roundSchema.safeParse(record);
  return parsed.success
    ? { round: parsed.data }
    : { flaw: z.prettifyError(parsed.error).replaceAll(/✖|\s+/g, ' ').trim().slice(0, 300) };
}

/** A commit writes under the id that is in the record, so one that is stored under another must not be used. */
export function parseRecordOf(id: string, text: string): Parsed {
  const parsed = parseRecord(text);
  return 'round' in parsed && parsed.round.id !== id ? { flaw: `it is that of round ${parsed.round.id}` } : parsed;
}
