import type { Plan } from '../../../machines/workflow/plan.ts';
import { newRun, type RunRequest } from '../../../machines/workflow/record.ts';
import type { Secrets } from '../../../machines/workflow/secrets.ts';
import { RunFiles } from '../../store/run-files.ts';
import { isStored } from '../../store/archive-read.ts';
import { storeTime } from '../../store/connection.ts';
import type { Creation } from '../../store/create.ts';
import { createRun, loadRun, type AttachRule } from '../../store/runs.ts';
import type { Services } from '../services.ts';
import { Lanes } from '../../base/lanes.ts';

interface NewRun extends Omit<RunRequest, 'machine' | 'name'> {
  plan: Plan;
  secrets: Secrets;
  attachesTo: AttachRule;
}

export type Stored = { creation: Creation; id: string };

/** A lock for each run id, so that two requests with one id do not overwrite each other's plans. */
const creations = new Lanes();

/** Stores a new run. Repeating that with the same id does nothing. */
export const storeRun = (services: Services, id: string, run: NewRun): Promise<Stored> =>
  creations.run(id, 'store', undefined, () => storeOnce(services, id, run));

/** Writes the run's files before its record, so that no stored run lacks them. */
async function storeOnce(
  { store, paths, machine }: Services,
  id: string,
  { plan, secrets, attachesTo, ...request }: NewRun,
): Promise<Stored> {
  if (await isStored(store, id)) {
    const { run } = await loadRun(store, id);
    const isSame = run.fingerprint === request.fingerprint && run.key === request.key && run.label === request.label;
    return { creation: isSame ? 'repeated' : 'reused', id };
  }
  const files = new RunFiles(paths, id);
  await files.create(plan, secrets);
  const hasSecrets = Object.keys(secrets).length > 0;
  const run = newRun(id, { ...request, machine, name: plan.name }, hasSecrets, await storeTime(store));
  const outcome = await createRun(store, run, attachesTo);
  if (outcome.id !== id) await files.remove();
  return outcome;
}
