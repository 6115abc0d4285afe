import { z } from 'zod';
import { migrate, type Flaw, type Migrations } from '../../machines/migrate.ts';
import { RECORD_VERSION, roundSchema, type Round } from '../../machines/round/record.ts';
import { runMigrations } from '../../machines/workflow/migrations.ts';
import { RUN_VERSION } from '../../machines/workflow/plan.ts';
import { runSchema, type Run } from '../../machines/workflow/record.ts';
import { SurfError } from '../base/errors.ts';
import { parseJson } from '../base/json-lines.ts';

const roundMigrations: Migrations = {
  // Version 4 adds an answer's optional `citations`, a request's optional `askedBy`, and the counts `setbacks` and `waits`, which default to 0.
  3: (record) => record,
};

export type Parsed = { round: Round } | Flaw;

/** The error for something stored that is damaged, or that a newer surf wrote. */
export const unreadable = (what: string, { flaw, isNewer }: Flaw, details = {}): SurfError =>
  new SurfError(isNewer ? 'record_too_new' : 'record_corrupt', `${what} cannot be read: ${flaw}.`, { details });

function parse<Value>(stored: unknown, schema: z.ZodType<Value>, version: number, migrations: Migrations) {
  const migrated = migrate(stored, version, migrations);
  if ('flaw' in migrated) return migrated;
  const parsed = schema.safeParse(migrated.value);
  return parsed.success
    ? { value: parsed.data }
    : { flaw: z.prettifyError(parsed.error).replaceAll(/✖|\s+/g, ' ').trim().slice(0, 300) };
}

export function parseRecord(text: string, migrations = roundMigrations): Parsed {
  const parsed = parse(parseJson(text), roundSchema, RECORD_VERSION, migrations);
  return 'flaw' in parsed ? parsed : { round: parsed.value };
}

/**
 * Parses a record and checks its id. A commit writes under the id in the record, so a misfiled one must not be used.
 */
export function parseRecordOf(id: string, text: string): Parsed {
  const parsed = parseRecord(text);
  return 'round' in parsed && parsed.round.id !== id ? { flaw: `it is that of round ${parsed.round.id}` } : parsed;
}

/** Parses and migrates a run's record from Redis, the archive or a backup. */
export function parseRun(stored: unknown, migrations = runMigrations): { run: Run } | Flaw {
  const parsed = parse(stored, runSchema, RUN_VERSION, migrations);
  return 'flaw' in parsed ? parsed : { run: parsed.value };
}
