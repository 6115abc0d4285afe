import { readFile } from 'node:fs/promises';
import { z } from 'zod';
import { reduceRun } from '../../../machines/workflow/machine.ts';
import { runSchema, type Run } from '../../../machines/workflow/record.ts';
import { inMegabytes } from '../../base/limits.ts';
import { RunFiles } from '../../store/run-files.ts';
import { isStored } from '../../store/archive-read.ts';
import type { Restoration } from '../../store/backup.ts';
import { storeTime } from '../../store/connection.ts';
import { parseRun } from '../../store/migrate.ts';
import { allRunIds, findRuns, readRunHistory, reinstateRun, runWrites } from '../../store/runs.ts';
import type { Call } from '../services.ts';
import { historyWrites } from '../../store/record-dumps.ts';
import { restoredPlanOf } from './plan.ts';

/** A run is one line, which has to fit in memory several times over. */
const MAX_RUN_BYTES = 128 * 1024 * 1024;

function migratedRun(stored: unknown): Run | undefined {
  const parsed = parseRun(stored);
  return 'run' in parsed ? parsed.run : undefined;
}

/** A run's line in a backup. It has no secrets. */
export const runLineSchema = z.object({
  run: z.preprocess(migratedRun, runSchema.extend({ id: z.string().regex(/^w_[a-z0-9]+$/) })),
  journal: z.array(z.string()),
  nodes: z.record(z.string(), z.string()),
  plan: z.looseObject({}),
  values_base64: z.string(),
});
export type RunLine = z.infer<typeof runLineSchema>;

export async function* runLines({ store, paths, warn }: Call): AsyncGenerator<RunLine> {
  for (const id of await allRunIds(store)) {
    const [loaded] = await findRuns(store, [id]);
    if (!loaded) {
      warn(`The backup lacks run ${id}: its record cannot be read.`);
      continue;
    }
    const { run, revision } = loaded;
    const files = new RunFiles(paths, run.id);
    const plan = await files.plan(run.correction).catch(() => undefined);
    if (!plan || run.valueBytes > MAX_RUN_BYTES) {
      warn(
        `The backup lacks run ${run.id}: its values ${plan ? `pass ${inMegabytes(MAX_RUN_BYTES)}` : 'are not on this machine'}.`,
      );
      continue;
    }
    const values = run.valueBytes > 0 ? await readFile(files.valuesFile) : Buffer.alloc(0);
    const history = await readRunHistory(store, run.id, revision);
    yield { run, ...history, plan: { ...plan }, values_base64: values.subarray(0, run.valueBytes).toString('base64') };
  }
}

/** Restores a run. One that could go on may have gone further since the backup, so it waits for a person. */
export async function restoreRun({ store, paths, machine }: Call, archived: RunLine): Promise<Restoration> {
  const { journal, plan, values_base64 } = archived;
  const { id, endedAt, correction } = archived.run;
  if (await isStored(store, id)) return 'already_stored';
  const at = await storeTime(store);
  // Retention starts again, and the rounds of a cancelled run are not this home's to cancel.
  const stored = { ...archived.run, machine, owesTidying: false, endedAt: endedAt && at, updatedAt: at };
  const problem = { code: 'outcome_unknown', message: 'The run may have gone further since the backup.' };
  const { run = stored, marks = [] } = reduceRun(stored, { type: 'doubted', problem, at }) ?? {};
  await new RunFiles(paths, id).create(restoredPlanOf(plan), {}, Buffer.from(values_base64, 'base64'), correction);
  const writes = [
    ...historyWrites(id, archived),
    ...runWrites(run, 'restored', marks, journal.length + 1, `restore-${at}`),
  ];
  return (await reinstateRun(store, run, writes)).creation === 'created' ? 'restored' : 'already_stored';
}
