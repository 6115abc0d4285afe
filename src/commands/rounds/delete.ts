import type { Round } from '../../../machines/round/record.ts';
import { hasEnded, stateOf } from '../../../machines/round/state.ts';
import { runHasEnded } from '../../../machines/workflow/state.ts';
import { parseDuration } from '../../contract/duration.ts';
import { failureOf, misuse, wrongState } from '../../base/errors.ts';
import { isBatchId, isPanelId, isRunId } from '../../contract/ids.ts';
import type { ParsedInputOf } from '../../contract/index.ts';
import { roundsOfBatch, sweepBatches } from '../../engine/batches/control.ts';
import { loadBatch } from '../../home/batch-files.ts';
import { assertIdOrFilter } from '../../engine/rounds/control.ts';
import { storeTime, type Store } from '../../store/connection.ts';
import {
  deleteRound,
  deleteRun,
  deleteUnreadable,
  eraseDeleted,
  originRoundsOf,
  isInSeries,
} from '../../store/deletion.ts';
import { roundsOwingFiles } from '../../store/owed-files.ts';
import { listRounds } from '../../store/listing.ts';
import { publish } from '../../store/event-bus.ts';
import { loadPanel, roundsInPanel } from '../../store/panels.ts';
import { findRound, loadRound } from '../../store/records.ts';
import { findRuns, loadRun, type LoadedRun } from '../../store/runs.ts';
import type { Handler, Services } from '../../engine/services.ts';
import { sweepFiles } from '../../engine/blobs.ts';
import { writeOwedFiles } from '../../engine/output/owed-files.ts';
import { selectRounds, selectRuns } from '../../engine/rounds/select.ts';
import { loadThread } from '../../engine/threads/view.ts';

type Filter = Omit<ParsedInputOf<'delete'>, 'id' | 'thread' | 'dry_run'>;

interface Chosen {
  rounds: Round[];
  runs: LoadedRun[];
}

const followUpsOf = (store: Store, { id }: Round): Promise<Round[]> => listRounds(store, { parent: id }, 0, Infinity);

async function seriesFrom(store: Store, round: Round): Promise<Round[]> {
  const next = (await followUpsOf(store, round)).filter(isInSeries);
  return [round, ...(await Promise.all(next.map((one) => seriesFrom(store, one)))).flat()];
}

async function chooseById(store: Store, id: string, isThread: boolean): Promise<Chosen> {
  if (isThread) return { rounds: await loadThread(store, id), runs: [] };
  if (isRunId(id)) return { rounds: [], runs: [await loadRun(store, id)] };
  if (isBatchId(id)) {
    const { paths } = store.home;
    return { rounds: await roundsOfBatch({ store, paths }, await loadBatch(paths, id)), runs: [] };
  }
  if (isPanelId(id)) {
    const rounds = await roundsInPanel(store, id);
    // This throws the error for an unknown panel.
    if (rounds.length === 0) await loadPanel(store, id);
    return { rounds, runs: [] };
  }
  const { round } = await loadRound(store, id);
  if (round.request.panel) return { rounds: [round], runs: [] };
  return { rounds: await seriesFrom(store, (await originRoundsOf(store, round)).at(-1) ?? round), runs: [] };
}

/** The ended rounds and runs that match. */
async function chooseByFilter(store: Store, { older_than, ...filter }: Filter): Promise<Chosen> {
  const before = older_than === undefined ? Infinity : (await storeTime(store)) - parseDuration(older_than);
  const isOldEnough = ({ endedAt }: { endedAt: number | null }): boolean => (endedAt ?? Infinity) <= before;
  return {
    rounds: (await selectRounds(store, filter)).rounds.filter(isOldEnough),
    runs: (await selectRuns(store, filter)).filter(({ run }) => isOldEnough(run)),
  };
}

/** Why a round must stay when the ids in `going` are deleted: without it, something would fail or ask again. */
async function reasonToKeep(store: Store, round: Round, going: Set<string>): Promise<string | undefined> {
  const { panel, key } = round.request;
  if (!hasEnded(round.step)) return `it is ${stateOf(round)}`;
  const origin = (await originRoundsOf(store, round)).find(({ id }) => !going.has(id));
  if (origin) return panel ? `it is part of panel ${panel.id}` : `it goes on from round ${origin.id}`;
  const followers = await followUpsOf(store, round);
  const unfinished = followers.find(({ step }) => !hasEnded(step));
  if (unfinished) return `round ${unfinished.id}, which follows it, is unfinished`;
  const later = followers.find((follower) => isInSeries(follower) && !going.has(follower.id));
  if (later) return `round ${later.id} goes on from it`;
  // A step's key begins with its run's id.
  const [owner] = key && isRunId(key) ? await findRuns(store, [key.split('/')[0]!]) : [];
  const mayGoOn = owner && owner.run.state !== 'completed' && owner.run.state !== 'cancelled';
  return mayGoOn && !going.has(owner.run.id) ? `run ${owner.run.id} may still need it` : undefined;
}

/** Why each chosen record must stay, by id. It repeats until nothing changes, since one that stays may keep others. */
async function reasonsToKeep(store: Store, { rounds, runs }: Chosen): Promise<Map<string, string>> {
  const reasons = new Map(runs.flatMap(({ run }) => (runHasEnded(run.state) ? [] : [[run.id, `it is ${run.state}`]])));
  for (let known = -1; known < reasons.size;) {
    known = reasons.size;
    const going = new Set(
      [...rounds, ...runs.map(({ run }) => run)].map(({ id }) => id).filter((id) => !reasons.has(id)),
    );
    for (const round of rounds.filter(({ id }) => going.has(id))) {
      const need = await reasonToKeep(store, round, going);
      if (need) reasons.set(round.id, need);
    }
  }
  return reasons;
}

/**
 * Deletes runs first, and each round before the later ones of its series, whose ids are longer. So a crash part-way
 * leaves nothing that would queue a deleted round again.
 */
async function deleteChosen(store: Store, { rounds, runs }: Chosen): Promise<string[]> {
  const deleted: string[] = [];
  for (const loaded of runs) if (await deleteRun(store, loaded)) deleted.push(loaded.run.id);
  for (const { id, updatedAt } of rounds.toSorted((one, other) => one.id.length - other.id.length)) {
    const loaded = await findRound(store, id);
    if (loaded?.round.updatedAt === updatedAt && (await deleteRound(store, loaded))) deleted.push(id);
  }
  return deleted;
}

/**
 * Writes the rounds' owed files now, since a write after the deletion would leave files behind. Failures are ignored.
 */
async function finishOwedFiles(services: Services, rounds: Round[]): Promise<void> {
  const owed = new Set(await roundsOwingFiles(services.store, services.machine));
  for (const { id } of rounds) if (owed.has(id)) await writeOwedFiles(services, id).catch(() => {});
}

async function deleteAsked(services: Services, { id, thread, dry_run, ...filter }: ParsedInputOf<'delete'>) {
  const { store } = services;
  const chosen = await (id === undefined ? chooseByFilter(store, filter) : chooseById(store, id, thread));
  await finishOwedFiles(services, chosen.rounds);
  const reasons = await reasonsToKeep(store, chosen);
  const kept = [...reasons].map(([one, reason]) => ({ id: one, reason }));
  if (id !== undefined && kept[0]) {
    const hint = 'Cancel what is unfinished with `surf cancel ID`. A panel is deleted whole, by its own id.';
    throw wrongState(id, `${kept[0].id} cannot be deleted: ${kept[0].reason}.`, hint);
  }
  const rounds = chosen.rounds.filter((round) => !reasons.has(round.id));
  const runs = chosen.runs.filter(({ run }) => !reasons.has(run.id));
  const ids = [...runs.map(({ run }) => run.id), ...rounds.map((round) => round.id)];
  return { deleted: dry_run ? ids : await deleteChosen(store, { rounds, runs }), kept };
}

const deleteStored: Handler<'delete'> = async (input, call) => {
  const { id, thread, dry_run, ...filter } = input;
  const { store } = call;
  if (thread && id === undefined) throw misuse('delete', '--thread goes with an id.');
  assertIdOrFilter('delete', id, filter);
  const outcome = await deleteAsked(call, input).catch(async (error: unknown) => {
    if (id === undefined || failureOf(error).code !== 'record_corrupt') throw error;
    return { deleted: dry_run || (await deleteUnreadable(store, id)) ? [id] : [], kept: [] };
  });
  if (!dry_run) await sweepBatches(call);
  if (dry_run || outcome.deleted.length === 0) return { ...outcome, dry_run };
  await eraseDeleted(store);
  await Promise.all([sweepFiles(call), publish(store, { kind: 'resync' })]);
  // The append-only file would otherwise keep their text. A rewrite that is already under way refuses another.
  if (!store.home.isShared) await store.bgrewriteaof().catch(() => {});
  return { ...outcome, dry_run };
};

export const deleteHandlers = { delete: deleteStored };
