import { shownStateOf } from '../../contract/workflows/text.ts';
import type { RunView } from '../../contract/workflows/views.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { viewRun } from '../../engine/workflows/view.ts';
import { formatCursor, parseCursor } from '../../store/listing.ts';
import { countRuns, listRuns } from '../../store/runs.ts';

/** How many of the newest waiting runs are searched for a round that needs a person. */
const SEARCHED_RUNS = 200;

async function runsHeldUp(call: Call, label: string | undefined): Promise<RunView[]> {
  const waiting = await listRuns(call.store, { state: 'waiting', label }, SEARCHED_RUNS);
  const views = await Promise.all(waiting.map(({ run }) => viewRun(call, run)));
  return views.filter((view) => shownStateOf(view) === 'needs_human');
}

const runs: Handler<'runs'> = async ({ limit, before, ...filter }, call) => {
  const [found, counts, heldUp] = await Promise.all([
    listRuns(call.store, filter, limit + 1, parseCursor(before)),
    countRuns(call.store),
    runsHeldUp(call, filter.label),
  ]);
  const views = [];
  for (const { run } of found.slice(0, limit)) views.push(await viewRun(call, run));
  const more = found.length > limit;
  return { runs: views, more, next: more ? formatCursor(found[limit - 1]!.run) : null, counts, held_up: heldUp };
};

export const listHandlers = { runs };
