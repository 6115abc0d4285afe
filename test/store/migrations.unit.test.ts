import { expect, test } from 'vitest';
import { parsePlan } from '../../machines/workflow/migrations.ts';
import { RUN_VERSION } from '../../machines/workflow/plan.ts';
import { newRun } from '../../machines/workflow/record.ts';
import { parseRun } from '../../src/store/migrate.ts';

const run = newRun(
  'w_1',
  { machine: 'desk', name: 'n', label: null, key: null, fingerprint: 'f', schedule: null },
  false,
  1,
);
const { name, ...unnamed } = run;
const older = { ...unnamed, title: name, version: RUN_VERSION - 1 };
const migrations = { [RUN_VERSION - 1]: ({ title, ...rest }: Record<string, unknown>) => ({ ...rest, name: title }) };

test('an older run and an older plan are migrated as they are read', () => {
  expect(parseRun(older, migrations)).toEqual({ run });
  expect(parsePlan({ title: 'n', version: RUN_VERSION - 1 }, migrations)).toEqual({
    plan: { name: 'n', version: RUN_VERSION },
  });
});

test('a run that cannot be migrated says why', () => {
  expect(parseRun(older, {})).toEqual({ flaw: `its format (${RUN_VERSION - 1}) is unknown` });
  expect(parseRun({ ...run, version: RUN_VERSION + 1 })).toMatchObject({ isNewer: true });
  expect(parseRun({ ...run, state: 'dreaming' })).toEqual({ flaw: expect.stringContaining('state') });
});
