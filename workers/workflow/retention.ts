import { readdir, stat } from 'node:fs/promises';
import type { Services } from '../../src/commands/context.ts';
import { isRunId } from '../../src/contract/ids.ts';
import { RunFiles } from '../../src/home/run-files.ts';
import { storeTime } from '../../src/store/connection.ts';
import { deleteRun, isRunStored, runsEndedBefore } from '../../src/store/runs.ts';

const HOUR_MS = 3_600_000;
let sweptAt = 0;

/** Folders whose run was never stored, or was deleted just before a crash. They may hold secrets. */
async function sweep({ store, paths }: Services): Promise<void> {
  for (const id of (await readdir(paths.runs).catch(() => [])).filter(isRunId)) {
    const files = new RunFiles(paths, id);
    const changedAt = (await stat(files.folder).catch(() => undefined))?.mtimeMs ?? Date.now();
    if (Date.now() - changedAt > HOUR_MS && !(await isRunStored(store, id))) await files.remove();
  }
}

/** Deletes the runs that ended more than `keepMs` ago, and returns how many. */
export async function expireRuns(services: Services, keepMs: number, limit: number): Promise<number> {
  const { store, machine, paths } = services;
  const before = (await storeTime(store)) - keepMs;
  let deleted = 0;
  for (const loaded of await runsEndedBefore(store, machine, before, limit)) {
    // A person may have resumed it meanwhile.
    if ((loaded.run.endedAt ?? Infinity) > before || !(await deleteRun(store, loaded))) continue;
    await new RunFiles(paths, loaded.run.id).remove();
    deleted++;
  }
  if (Date.now() - sweptAt > HOUR_MS) {
    sweptAt = Date.now();
    await sweep(services);
  }
  return deleted;
}
