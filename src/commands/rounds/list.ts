import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Round } from '../../../machines/round/record.ts';
import { hasEnded, stateOf } from '../../../machines/round/state.ts';
import { writeOutput } from '../../base/files.ts';
import { inAskedOrder, roundsWithKeys, setAskedOrder } from '../../store/batches.ts';
import type { Store } from '../../store/connection.ts';
import { parseCursor, formatCursor } from '../../store/listing.ts';
import { findRound, readRounds } from '../../store/records.ts';
import { countCodes, countRounds } from '../../store/statistics.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { profilesForRound } from '../../engine/profile-choice.ts';
import { profileNamesIn } from '../../home/profiles.ts';
import { askIndex } from '../../engine/threads/search.ts';
import { wakeups } from '../../engine/waiting.ts';
import { selectRounds, hasCriteria } from '../../engine/rounds/select.ts';
import { readResultText, viewRounds } from '../../engine/rounds/view.ts';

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

/** An answer's file is named by the round's id, which is safe as a name and stays the same on a rerun. */
const answerFileOf = (id: string): string => `${id}.md`;

async function saveAnswer(store: Store, round: Round, folder: string, { replaces }: { replaces: boolean }) {
  const file = join(folder, answerFileOf(round.id));
  if (replaces || !existsSync(file)) await writeOutput(file, round.id, await readResultText(store, round));
}

/** Writes each answer to a folder, with an `index.json` that gives their order. Returns the index's path. */
async function exportRounds(store: Store, chosen: Round[], folder: string, replaces: boolean): Promise<string> {
  const entries = [];
  const ordered = await inAskedOrder(store, chosen);
  for (const [at, view] of (await viewRounds(store, ordered)).entries()) {
    const file = view.state === 'captured' ? answerFileOf(view.id) : null;
    if (file) await saveAnswer(store, ordered[at]!, folder, { replaces });
    entries.push({ position: entries.length + 1, file, ...view });
  }
  const index = join(folder, 'index.json');
  await writeOutput(index, undefined, JSON.stringify({ rounds: entries }, null, 2));
  return index;
}

async function searchRounds(call: Call, search: string, listing: Parameters<typeof askIndex>[1]) {
  const { store } = call;
  const { items, next } = await askIndex(call, listing, (query) => store.home.search.call('rounds', search, query));
  const excerpts = new Map(items.map(({ id, excerpt }) => [id, excerpt]));
  const views = await viewRounds(store, await readRounds(store, [...excerpts.keys()]));
  return { rounds: views.map((view) => ({ ...view, excerpt: excerpts.get(view.id) })), more: next !== null, next };
}

const rounds: Handler<'rounds'> = async ({ limit, before, summary, output_dir, ids, ...filter }, call) => {
  const { store } = call;
  if (!summary && !output_dir) {
    const { search, text, waiting_for, ...criteria } = filter;
    // The index knows nothing of these two, so with them a search is only one more filter.
    if (search && !text && !waiting_for) return searchRounds(call, search, { ...criteria, limit, before });
    const page = await selectRounds(store, filter, limit, parseCursor(before));
    const next = formatCursor(page.next);
    return { rounds: await viewRounds(store, page.rounds), more: next !== null, next };
  }
  if (!ids && !hasCriteria(filter) && !output_dir) return summaryOf(await countRounds(store), await countCodes(store));

  const chosen = ids ? await readRounds(store, ids) : (await selectRounds(store, filter)).rounds;
  const counts = summaryOf(tally(chosen.map(stateOf)), tally(chosen.map(({ problem }) => problem?.code)));
  // A batch has written its answers as they came, and they may have been edited since.
  return output_dir ? { ...counts, index: await exportRounds(store, chosen, output_dir, !ids) } : counts;
};

const saveAnswers: Handler<'rounds.save'> = async ({ ids, output_dir }, call) => {
  const open = new Set(ids);
  const unseen = new Set(ids);
  using _ = call.eventBus.listen((event) => {
    if (event.kind === 'resync') open.forEach((id) => unseen.add(id));
    if (event.kind === 'change' && hasEnded(event.change.state) && open.has(event.id)) unseen.add(event.id);
  });
  for await (const __ of wakeups(call, Infinity, () => unseen.size > 0)) {
    for (const id of unseen) {
      unseen.delete(id);
      const round = (await findRound(call.store, id))?.round;
      if (round?.step === 'captured') await saveAnswer(call.store, round, output_dir, { replaces: false });
      if (!round || hasEnded(round.step)) open.delete(id);
    }
    if (open.size === 0) break;
  }
  return {};
};

const batch: Handler<'rounds.keyed'> = async ({ keys, reorder, needs_default_profile }, call) => {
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

export const listHandlers = { rounds, 'rounds.save': saveAnswers, 'rounds.keyed': batch };
