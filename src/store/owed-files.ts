import { parseJson } from '../base/json-lines.ts';
import { runScript, type Store } from './connection.ts';
import { keys } from './keys.ts';
import { publishWrite } from './event-bus.ts';
import type { LoadedRound } from './records.ts';

/** The state of an ended round's files, once an attempt to write them has failed. */
export interface PartialWrite {
  /** Which ending this is about: a round that is retried owes its files again. */
  endedAt: number;
  /** When the first attempt failed, by the clock of the machine that writes the files. */
  failedAt: number;
  /** The files that need no further attempt. */
  written: string[];
  /** Why the others could not be written. */
  reasons: string[];
}

/** The ended rounds whose receipt and output files this machine has yet to write, oldest first. */
export function roundsOwingFiles(store: Store, machine: string): Promise<string[]> {
  return store.zrange(keys.owingFiles(machine), '0', '-1');
}

export async function owesNoFiles(store: Store, machine: string, id: string): Promise<boolean> {
  return (await store.zscore(keys.owingFiles(machine), id)) === null;
}

export async function markFilesWritten(store: Store, { round: { id, request }, revision }: LoadedRound): Promise<void> {
  const writes = [
    ['ZREM', keys.owingFiles(request.machine), id],
    ['HDEL', keys.round(id), 'delivery'],
    publishWrite({ kind: 'delivered', id }),
  ];
  await runScript(store, 'amend', id, { revision, writes });
}

export async function readPartialWrite(store: Store, id: string): Promise<PartialWrite | undefined> {
  const [text, endedAt] = await store.hmget(keys.round(id), 'delivery', 'endedAt');
  const partial = parseJson(text ?? '') as PartialWrite | undefined;
  return partial?.endedAt === Number(endedAt) ? partial : undefined;
}

export async function notePartialWrite(store: Store, { round, revision }: LoadedRound, partial: PartialWrite) {
  const writes = [['HSET', keys.round(round.id), 'delivery', JSON.stringify(partial)]];
  await runScript(store, 'amend', round.id, { revision, writes });
}

/** The files that this machine has failed to write, among the `limit` oldest rounds that owe any. */
export async function owedFiles(store: Store, limit = 100): Promise<{ id: string; reason: string }[]> {
  const ids = await store.zrange(keys.owingFiles(store.home.machine), '0', String(limit - 1));
  const partials = await Promise.all(ids.map((id) => readPartialWrite(store, id)));
  return ids.flatMap((id, at) => partials[at]?.reasons.map((reason) => ({ id, reason })) ?? []);
}
