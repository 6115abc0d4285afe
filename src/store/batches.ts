import type { Round } from '../../machines/round/record.ts';
import { HOUR_MS } from '../base/time.ts';
import { followPointer, ifInRedis, readStored } from './archive-read.ts';
import { storeTime, type Store } from './connection.ts';
import { keys } from './keys.ts';
import { findRound, readRounds } from './records.ts';

/** Rounds with one label that were created this close together count as one batch. */
const QUEUEING_MS = HOUR_MS;

/**
 * Returns a function that says when a round's batch ended: Infinity if it has not, and 0 for a round that is in none. Here
 * a batch is the rounds that have keys, share a label and were queued together. Each label is read once.
 */
export function batchEndReader(store: Store): (round: Round) => Promise<number> {
  const readLabel = async (label: string): Promise<{ createdAt: number; endedAt: number }[]> => {
    const found = await readRounds(store, await store.zrange(keys.index('label', label), '0', '-1'));
    return found.flatMap(({ request, createdAt, endedAt }) =>
      request.key === null ? [] : { createdAt, endedAt: endedAt ?? Infinity },
    );
  };
  const byLabel = new Map<string, ReturnType<typeof readLabel>>();
  return async ({ request: { key, label }, createdAt }) => {
    if (key === null || label === null) return 0;
    if (!byLabel.has(label)) byLabel.set(label, readLabel(label));
    return (await byLabel.get(label)!)
      .filter((other) => Math.abs(other.createdAt - createdAt) <= QUEUEING_MS)
      .reduce((last, { endedAt }) => Math.max(last, endedAt), 0);
  };
}

export function roundsWithKeys(store: Store, roundKeys: string[]): Promise<(Round | undefined)[]> {
  const find = async (key: string): Promise<Round | undefined> => {
    const id = await followPointer(store, keys.byKey(key));
    return id === null ? undefined : (await findRound(store, id))?.round;
  };
  return Promise.all(roundKeys.map(find));
}

async function askedPositionOf(store: Store, id: string): Promise<number | undefined> {
  const fromRedis = () => ifInRedis(store, id, store.zscore(keys.askedOrder, id));
  return Number(await readStored(store, id, fromRedis, ({ askedOrder }) => askedOrder)) || undefined;
}

/** Stores the order of a batch's rounds. A rerun may add lines anywhere, so the order of creation is not the file's. */
export async function setAskedOrder(store: Store, ids: string[]): Promise<void> {
  const known = await Promise.all(ids.map((id) => askedPositionOf(store, id)));
  if (known.every((position = 0, line) => position > (known[line - 1] ?? 0))) return;
  const first = (await storeTime(store)) * 1000;
  const { archive } = store.home;
  const positions = new Map(ids.map((id, line) => [id, String(first + line)]));
  await archive.exclusively(async () => {
    const live = ids.filter((id) => !archive.has(id));
    if (live.length > 0) await store.zadd(keys.askedOrder, ...live.flatMap((id) => [positions.get(id)!, id]));
    for (const [id, askedOrder] of positions) {
      const dump = await archive.read(id);
      if (dump) await archive.replace({ ...dump, askedOrder });
    }
  });
}

export async function inAskedOrder(store: Store, rounds: Round[]): Promise<Round[]> {
  const rank = async (round: Round) => ({
    round,
    position: (await askedPositionOf(store, round.id)) ?? round.createdAt * 1000,
  });
  return (await Promise.all(rounds.map(rank)))
    .toSorted((one, other) => one.position - other.position)
    .map(({ round }) => round);
}
