import type { Round } from '../../machines/round/record.ts';
import { isRunId } from '../contract/ids.ts';
import { batchEndReader } from './batches.ts';
import { storeTime, type Store } from './connection.ts';
import { deleteRound, deleteRun, originRoundsOf } from './deletion.ts';
import { roundsOwingFiles } from './owed-files.ts';
import { readMachines } from './machines.ts';
import { keys } from './keys.ts';
import { findRound, findRounds, type LoadedRound } from './records.ts';
import { findRuns } from './runs.ts';

const EXPIRIES_A_RUN = 500;

/** Rounds that ended more than `keepMs` ago, as did their panel or batch, and whose files have been written. */
export async function expiredRounds(
  store: Store,
  machine: string,
  keepMs: number,
  limit: number,
): Promise<LoadedRound[]> {
  const [now, owing] = await Promise.all([storeTime(store), roundsOwingFiles(store, machine)]);
  const ids = await store.zrangebyscore(keys.ended(machine), '-inf', now - keepMs, 'LIMIT', 0, limit + owing.length);
  const spared = new Set(owing);
  const found = await findRounds(
    store,
    ids.filter((id) => !spared.has(id)),
  );
  // A person may have retried a round meanwhile, so each is checked again at the revision that would be deleted.
  const stillOwed = new Set(await roundsOwingFiles(store, machine));
  const keptFrom = ({ id, endedAt }: Round): number => (endedAt === null || stillOwed.has(id) ? Infinity : endedAt);
  const batchEndOf = batchEndReader(store);
  const expired: LoadedRound[] = [];
  for (const loaded of found.filter(({ round }) => keptFrom(round) <= now - keepMs)) {
    const last = Math.max(await batchEndOf(loaded.round), ...(await originRoundsOf(store, loaded.round)).map(keptFrom));
    if (last <= now - keepMs) expired.push(loaded);
    else await store.zadd(keys.ended(machine), 'XX', Math.min(last, now), loaded.round.id);
  }
  return expired;
}

/** The expired rounds of machines that have been silent so long that they are unlikely to delete them. */
export async function abandonedRounds(store: Store, limit: number): Promise<LoadedRound[]> {
  const machines = (await readMachines(store, { vanished: true })).filter(({ hasRetention }) => hasRetention);
  return (
    await Promise.all(machines.map(({ name, retentionMs }) => expiredRounds(store, name, retentionMs, limit)))
  ).flat();
}

async function expireRuns(store: Store, ids: string[], before: number): Promise<boolean[]> {
  // A person may have resumed one meanwhile.
  const expired = (await findRuns(store, ids)).filter(({ run }) => (run.endedAt ?? Infinity) <= before);
  return Promise.all(expired.map((loaded) => deleteRun(store, loaded)));
}

const countOf = (deleted: boolean[]): number => deleted.filter(Boolean).length;

/** Applies retention to what is in Redis, and counts what it deletes. A `keepMs` of 0 keeps this machine's for ever. */
export async function expireInRedis(store: Store, keepMs: number): Promise<number> {
  const { machine } = store.home;
  const own = keepMs > 0 ? await expiredRounds(store, machine, keepMs, EXPIRIES_A_RUN) : [];
  const rounds = [...own, ...(await abandonedRounds(store, EXPIRIES_A_RUN))];
  const deleted = countOf(await Promise.all(rounds.map((loaded) => deleteRound(store, loaded))));
  if (keepMs === 0) return deleted;
  const before = (await storeTime(store)) - keepMs;
  const runs = await store.zrangebyscore(keys.runsEnded(machine), '-inf', before, 'LIMIT', 0, EXPIRIES_A_RUN);
  return deleted + countOf(await expireRuns(store, runs, before));
}

/** Applies retention to what is archived, and counts what it deletes. */
export async function expireInArchive(store: Store, keepMs: number): Promise<number> {
  if (keepMs === 0) return 0;
  const before = (await storeTime(store)) - keepMs;
  const isExpired = ({ endedAt }: Round): boolean => (endedAt ?? Infinity) <= before;
  const batchEndOf = batchEndReader(store);
  const deleted: boolean[] = [];
  for (const rows of store.home.archive.index.listed([], 0, before)) {
    for (const { id } of rows.filter(({ keptFrom }) => keptFrom <= before)) {
      if (isRunId(id)) deleted.push(...(await expireRuns(store, [id], before)));
      const loaded = isRunId(id) ? undefined : await findRound(store, id);
      if (!loaded || (await batchEndOf(loaded.round)) > before) continue;
      if ([loaded.round, ...(await originRoundsOf(store, loaded.round))].every(isExpired))
        deleted.push(await deleteRound(store, loaded));
    }
  }
  return countOf(deleted);
}
