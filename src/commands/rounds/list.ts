import { join } from 'node:path';
import type { Round } from '../../../machines/round/record.ts';
import { stateOf } from '../../../machines/round/state.ts';
import { writeOutput } from '../../home/files.ts';
import { inAskedOrder, roundsWithKeys, setAskedOrder } from '../../store/batches.ts';
import type { Store } from '../../store/connection.ts';
import { cursorIn, cursorText } from '../../store/listing.ts';
import { findRounds, readText } from '../../store/records.ts';
import { countCodes, countRounds } from '../../store/statistics.ts';
import type { Handler } from '../context.ts';
import { profilesForRound } from '../asking/profile-choice.ts';
import { profileNamesIn } from '../asking/request.ts';
import { selectRounds } from './select.ts';
import { viewRounds } from './view.ts';

type Counts = Record<string, number>;

function tally(names: (string | undefined)[]): Counts {
  const counts: Counts = {};
  for (const name of names) if (name !== undefined) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

function summaryOf(states: Counts, codes: Counts) {
  const present = Object.entries(states).filter(([, count]) => count > 0);
  return { total: present.reduce((sum, [, count]) => sum + count, 0), states: Object.fromEntries(present), codes };
}

/** Files are named by id, which is ours and stays the same on a rerun; the index gives the order. */
async function exportRounds(store: Store, chosen: Round[], folder: string): Promise<string> {
  const entries = [];
  for (const view of await viewRounds(store, await inAskedOrder(store, chosen))) {
    const file = view.state === 'captured' ? `${view.id}.md` : null;
    if (file) await writeOutput(join(folder, file), view.id, await readText(store, view.id, 'answer'));
    entries.push({ position: entries.length + 1, file, ...view });
  }
  const index = join(folder, 'index.json');
  await writeOutput(index, undefined, JSON.stringify({ rounds: entries }, null, 2));
  return index;
}

export const rounds: Handler<'rounds'> = async ({ limit, before, summary, output_dir, ids, ...filter }, { store }) => {
  if (!summary && !output_dir) {
    const page = await selectRounds(store, filter, limit, cursorIn(before));
    const next = cursorText(page.next);
    return { rounds: await viewRounds(store, page.rounds), more: next !== null, next };
  }
  const isEverything = !ids && Object.values(filter).every((value) => value === undefined);
  if (isEverything && !output_dir) return summaryOf(await countRounds(store), await countCodes(store));

  const chosen = ids
    ? (await findRounds(store, ids)).map(({ round }) => round)
    : (await selectRounds(store, filter)).rounds;
  const counts = summaryOf(tally(chosen.map(stateOf)), tally(chosen.map(({ problem }) => problem?.code)));
  return output_dir ? { ...counts, index: await exportRounds(store, chosen, output_dir) } : counts;
};

export const batch: Handler<'rounds.keyed'> = async ({ keys, reorder, needs_default_profile }, call) => {
  const { store, settings } = call;
  if (needs_default_profile) await profilesForRound(call, profileNamesIn(settings.profile));
  const found = await roundsWithKeys(store, keys);
  if (reorder)
    await setAskedOrder(
      store,
      found.flatMap((round) => round?.id ?? []),
    );
  return { found: found.map((round) => (round ? { id: round.id, fingerprint: round.request.fingerprint } : null)) };
};
