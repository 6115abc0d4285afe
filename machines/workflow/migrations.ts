import { migrate, type Flaw, type Migrations } from '../migrate.ts';
import { RUN_VERSION, type Plan } from './plan.ts';

/* A run's record and its plan share `RUN_VERSION`, so raising it takes a step in each table. */

// Version 2 adds a record's optional `correction`, and a plan's optional `defaulted`.
export const runMigrations: Migrations = { 1: (record) => record };
const planMigrations: Migrations = { 1: (plan) => plan };

/** A plan as it was stored, in a run's folder or in a backup. */
export function parsePlan(stored: unknown, migrations = planMigrations): { plan: Plan } | Flaw {
  const migrated = migrate(stored, RUN_VERSION, migrations);
  return 'flaw' in migrated ? migrated : { plan: migrated.value as unknown as Plan };
}
