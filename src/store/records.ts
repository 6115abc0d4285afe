import type { Stamp } from '../../machines/round/events.ts';
import type { Round } from '../../machines/round/record.ts';
import { SurfError } from '../base/errors.ts';
import { isBatchId, isRunId, kindOf } from '../contract/ids.ts';
import type { RecordDump } from './archive.ts';
import { membersOf, readFields, readStored } from './archive-read.ts';
import { runScript, type Store } from './connection.ts';
import { keys } from './keys.ts';
import { parseRecordOf, unreadable } from './migrate.ts';
import { publishWrite } from './event-bus.ts';

export interface LoadedRound {
  round: Round;
  revision: number;
  stamp: Stamp;
}

type LoadedRow = [record: string, revision: string, at: number, otherHolders: number, layoutFailures: string];

/** Takes an unreadable record out of every queue and slot, and leaves its text as it is. */
async function setAside(store: Store, id: string, revision: number): Promise<void> {
  if ((await store.zscore(keys.setAside, id)) !== null) return;
  const writes = [
    ['HSET', keys.round(id), 'job', ''],
    ['HSET', keys.round(id), 'state', 'set_aside'],
    publishWrite({ kind: 'resync' }),
  ];
  await runScript(store, 'amend', id, { revision, indexes: { [keys.setAside]: Date.now() }, writes });
}

function unknownRound(id: string): SurfError {
  const kind = kindOf(id);
  return kind
    ? new SurfError('unknown_round', `${id} is a ${kind.noun}, not a round.`, {
        hint: `Name one of its rounds, from: surf ${isBatchId(id) ? 'batch.rows' : 'show'} ${id}`,
      })
    : new SurfError('unknown_round', `There is no round ${id}.`);
}

export async function loadRound(store: Store, id: string): Promise<LoadedRound> {
  const prefixes = { holds: keys.holds(''), layoutFailures: keys.layoutFailures('') };
  const fromRedis = async () => (await runScript<LoadedRow | null>(store, 'load', id, prefixes)) ?? undefined;
  const fromArchive = ({ fields }: RecordDump): LoadedRow => [fields.record!, fields.revision!, Date.now(), 0, '0'];
  const row = isRunId(id) ? undefined : await readStored(store, id, fromRedis, fromArchive);
  if (!row) throw unknownRound(id);
  const [record, revision, at, otherHolders, layoutFailures] = row;
  const parsed = parseRecordOf(id, record);
  if ('flaw' in parsed) {
    // A newer record is left alone: a newer engine on this Redis may be running it, or will after an upgrade.
    if (!parsed.isNewer) await setAside(store, id, Number(revision));
    throw unreadable(`The record of round ${id}`, parsed, { id });
  }
  const account = { heldByAnother: otherHolders > 0, layoutFailures: Number(layoutFailures) };
  return { round: parsed.round, revision: Number(revision), stamp: { at, account } };
}

/** For `catch`: passes over a missing or unreadable record, which must not stop work on many. */
export function skipUnreadable(error: unknown): undefined {
  if (!(error instanceof SurfError)) throw error;
}

/** Like `loadRound`, but undefined for a missing or unreadable round. */
export const findRound = (store: Store, id: string): Promise<LoadedRound | undefined> =>
  loadRound(store, id).catch(skipUnreadable);

export async function findRounds(store: Store, ids: string[]): Promise<LoadedRound[]> {
  const found = await Promise.all(ids.map((id) => findRound(store, id)));
  return found.filter((loaded) => loaded !== undefined);
}

/** Like `findRounds`, without the revisions, which only a write needs. */
export async function readRounds(store: Store, ids: string[]): Promise<Round[]> {
  return (await findRounds(store, ids)).map(({ round }) => round);
}

/** The rounds that have this sentinel, newest first. */
export async function roundsWithSentinel(store: Store, sentinel: string): Promise<Round[]> {
  return readRounds(store, (await membersOf(store, keys.bySentinel(sentinel))).toReversed());
}

/** The rounds that were sent in this conversation. */
export async function roundsSentIn(store: Store, conversation: string): Promise<Round[]> {
  return readRounds(store, await membersOf(store, keys.sentIn(conversation)));
}

export async function readText(store: Store, id: string, which: 'prompt' | 'answer' | 'context'): Promise<string> {
  const fields = await readFields(store, id, which);
  if (!fields) throw unknownRound(id);
  return fields[0] ?? '';
}

export async function isCollected(store: Store, id: string): Promise<boolean> {
  return !!(await readFields(store, id, 'collected'))?.[0];
}

export async function markCollected(store: Store, { round, revision }: LoadedRound): Promise<void> {
  await runScript(store, 'amend', round.id, { revision, writes: [['HSET', keys.round(round.id), 'collected', '1']] });
}
