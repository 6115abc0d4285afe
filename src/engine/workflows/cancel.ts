import { runHasEnded } from '../../../machines/workflow/state.ts';
import type { Filter } from '../../contract/rounds/fields.ts';
import type { RunView } from '../../contract/workflows/views.ts';
import { controlRun, listRuns } from '../../store/runs.ts';
import type { Call } from '../services.ts';
import { viewRun } from './view.ts';

/** The unfinished runs that a filter means. Only a label and a state can be a run's: any other criterion leaves none. */
export async function cancelRuns(call: Call, { label, state, ...others }: Filter, dryRun: boolean): Promise<RunView[]> {
  if (Object.values(others).some((value) => value !== undefined)) return [];
  const views: RunView[] = [];
  for (const { run } of await listRuns(call.store, { label, state })) {
    if (runHasEnded(run.state)) continue;
    const decided = dryRun ? run : (await controlRun(call.store, run.id, () => ({ type: 'cancel' }))).run;
    views.push(await viewRun(call, decided));
  }
  return views;
}
