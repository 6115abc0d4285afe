import type { Plan } from '../../../machines/workflow/plan.ts';
import { newRun, type RunRequest } from '../../../machines/workflow/record.ts';
import type { Secrets } from '../../../machines/workflow/secrets.ts';
import { RunFiles } from '../../home/run-files.ts';
import { isStored } from '../../store/archived.ts';
import { storeTime } from '../../store/connection.ts';
import type { Creation } from '../../store/create.ts';
import { createRun, type Deference } from '../../store/runs.ts';
import type { Services } from '../context.ts';

interface NewRun extends Omit<RunRequest, 'machine' | 'name'> {
  plan: Plan;
  secrets: Secrets;
  defersTo: Deference;
}

/** The files first, so that no stored run lacks them. Doing it again with the same id does nothing. */
export async function storeRun(
  { store, paths, machine }: Services,
  id: string,
  { plan, secrets, defersTo, ...request }: NewRun,
): Promise<{ creation: Creation; id: string }> {
  if (await isStored(store, id)) return { creation: 'repeated', id };
  const files = new RunFiles(paths, id);
  await files.create(plan, secrets);
  const hasSecrets = Object.keys(secrets).length > 0;
  const run = newRun(id, { ...request, machine, name: plan.name }, hasSecrets, await storeTime(store));
  const outcome = await createRun(store, run, defersTo);
  if (outcome.id !== id) await files.remove();
  return outcome;
}
