import { parseJson } from '../base/json-lines.ts';
import { runScript, type Store } from './connection.ts';
import { keys } from './keys.ts';
import { announce } from './event-bus.ts';
import type { Loaded } from './records.ts';

/** What is known of a delivery that has failed in part. */
export interface PartialDelivery {
  /** The ending that it is about: a round that is retried owes its files anew. */
  endedAt: number;
  /** When it first failed, by the clock of the machine that writes the files. */
  failedAt: number;
  /** The files that are done with. */
  written: string[];
  /** Why the others are not. */
  reasons: string[];
}

export function undeliveredRounds(store: Store, machine: string): Promise<string[]> {
  return store.zrange(keys.undelivered(machine), '0', '-1');
}

export async function isDelivered(store: Store, machine: string, id: string): Promise<boolean> {
  return (await store.zscore(keys.undelivered(machine), id)) === null;
}

export async function markDelivered(store: Store, { round: { id, request }, revision }: Loaded): Promise<void> {
  const writes = [
    ['ZREM', keys.undelivered(request.machine), id],
    ['HDEL', keys.round(id), 'delivery'],
    announce({ kind: 'delivered', id }),
  ];
  await runScript(store, 'amend', id, { revision, writes });
}

export async function readPartialDelivery(store: Store, id: string): Promise<PartialDelivery | undefined> {
  const [text, endedAt] = await store.hmget(keys.round(id), 'delivery', 'endedAt');
  const delivery = parseJson(text ?? '') as PartialDelivery | undefined;
  return delivery?.endedAt === Number(endedAt) ? delivery : undefined;
}

export async function notePartialDelivery(store: Store, { round, revision }: Loaded, delivery: PartialDelivery) {
  const writes = [['HSET', keys.round(round.id), 'delivery', JSON.stringify(delivery)]];
  await runScript(store, 'amend', round.id, { revision, writes });
}

/** The files that this machine has tried to write and could not, among its `limit` oldest undelivered rounds. */
export async function owedFiles(store: Store, limit = 100): Promise<{ id: string; reason: string }[]> {
  const ids = await store.zrange(keys.undelivered(store.home.machine), '0', String(limit - 1));
  const deliveries = await Promise.all(ids.map((id) => readPartialDelivery(store, id)));
  return ids.flatMap((id, at) => deliveries[at]?.reasons.map((reason) => ({ id, reason })) ?? []);
}
