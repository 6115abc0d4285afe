import type { Round } from '../../machines/round/record.ts';
import { runScript, storeTime, type Store } from './connection.ts';
import { pointersTo } from './create.ts';
import { vanishedMachines } from './fleet.ts';
import { keys } from './keys.ts';
import { announce } from './news.ts';
import { roundsInPanel } from './panels.ts';
import { findRound, findRounds, type Loaded } from './records.ts';

export function undeliveredRounds(store: Store, machine: string): Promise<string[]> {
  return store.zrange(keys.undelivered(machine), '0', '-1');
}

export async function isDelivered(store: Store, machine: string, id: string): Promise<boolean> {
  return (await store.zscore(keys.undelivered(machine), id)) === null;
}

export async function markDelivered(store: Store, { round: { id, request }, revision }: Loaded): Promise<void> {
  const writes = [['ZREM', keys.undelivered(request.machine), id], announce({ kind: 'delivered', id })];
  await runScript(store, 'amend', id, { revision, writes });
}

/** The rounds that would queue this one again if they outlived it: its panel's, or those that it is the sequel of. */
async function kinOf(store: Store, { request: { panel, modes, parentId } }: Round): Promise<Round[]> {
  if (panel) return roundsInPanel(store, panel.id);
  const parent = parentId && (modes?.continues || modes?.firstId) && (await findRound(store, parentId))?.round;
  return parent ? [parent, ...(await kinOf(store, parent))] : [];
}

/** Rounds that ended more than `keepMs` ago, but for those whose files have yet to be written. */
export async function expiredRounds(store: Store, machine: string, keepMs: number, limit: number): Promise<Loaded[]> {
  const [now, undelivered] = await Promise.all([storeTime(store), undeliveredRounds(store, machine)]);
  const ids = await store.zrangebyscore(
    keys.ended(machine),
    '-inf',
    now - keepMs,
    'LIMIT',
    0,
    limit + undelivered.length,
  );
  const spared = new Set(undelivered);
  const found = await findRounds(
    store,
    ids.filter((id) => !spared.has(id)),
  );
  // A person may have revived one meanwhile, so each is judged again at the revision that would be deleted.
  const stillOwed = new Set(await undeliveredRounds(store, machine));
  const keptFrom = ({ id, endedAt }: Round): number => (endedAt === null || stillOwed.has(id) ? Infinity : endedAt);
  const expired: Loaded[] = [];
  for (const loaded of found.filter(({ round }) => keptFrom(round) <= now - keepMs)) {
    const last = Math.max(...(await kinOf(store, loaded.round)).map(keptFrom));
    if (last <= now - keepMs) expired.push(loaded);
    else await store.zadd(keys.ended(machine), 'XX', Math.min(last, now), loaded.round.id);
  }
  return expired;
}

/** The expired rounds of machines that have been silent so long that they will hardly see to them. */
export async function abandonedRounds(store: Store, limit: number): Promise<Loaded[]> {
  const machines = await vanishedMachines(store);
  return (
    await Promise.all(machines.map(({ name, retentionMs }) => expiredRounds(store, name, retentionMs, limit)))
  ).flat();
}

/** False if the round has moved since it was loaded. */
export async function deleteRound(store: Store, { round, revision }: Loaded): Promise<boolean> {
  const writes = [
    ['DEL', keys.round(round.id), keys.journal(round.id), keys.heartbeat(round.id), keys.evidence(round.id)],
    ['DEL', keys.glimpses(round.id)],
    ['ZREM', keys.askedOrder, round.id],
    ['ZREM', keys.undelivered(round.request.machine), round.id],
  ];
  return (
    (await runScript(store, 'amend', round.id, { revision, places: {}, pointers: pointersTo(round), writes })) === 1
  );
}
