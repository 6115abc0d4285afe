import type { Round } from '../../machines/round/record.ts';
import type { Run } from '../../machines/workflow/record.ts';
import { DAY_MS } from '../base/time.ts';
import type { RecordDump } from './archive.ts';
import { crashWindow } from '../base/crash-window.ts';
import { runScript, storeTime, unionOf, type Store } from './connection.ts';
import { ATTACH_WINDOW_MS } from './create.ts';
import { owesNoFiles, roundsOwingFiles } from './owed-files.ts';
import { dumpRecord, writeHomeCopy, pointersTo, recordIn, removalOf, removeRecord, rowOf } from './record-dumps.ts';
import { keys } from './keys.ts';
import { findRounds } from './records.ts';
import { findRuns } from './runs.ts';

/** Redis keeps this many of a machine's ended rounds, and as many runs, besides those of the last day. */
export const MAX_ENDED_IN_REDIS = 1000;
const BATCH_SIZE = 500;
const BATCH_CHARS = 32 * 2 ** 20;

interface Candidate {
  dump: RecordDump;
  record: Round | Run;
}

/** Whether a record can be archived: it has ended, and neither a caller nor the runner will come back to it soon. */
function isSettled({ dump, record }: Candidate, now: number): boolean {
  if (record.endedAt === null) return false;
  if (!('request' in record)) return record.state === 'failed' || !record.owesTidying;
  return record.step !== 'captured' || 'collected' in dump.fields || now - record.endedAt >= ATTACH_WINDOW_MS;
}

/** The next of a set of ended rounds or runs that are due to move. */
async function nextBatch(store: Store, set: string, afterMs: number): Promise<Candidate[]> {
  const now = await storeTime(store);
  const [size, aged] = await Promise.all([store.zcard(set), store.zcount(set, '-inf', now - afterMs)]);
  const due = Math.max(aged, size - MAX_ENDED_IN_REDIS);
  if (due <= 0) return [];
  const owed = new Set(await roundsOwingFiles(store, store.home.machine));
  const ids = await store.zrange(set, '0', String(Math.min(due, BATCH_SIZE + owed.size) - 1));
  const candidates: Candidate[] = [];
  let chars = 0;
  for (const [rank, id] of ids.entries()) {
    const dump = owed.has(id) || (await store.exists(keys.inUse(id))) ? undefined : await dumpRecord(store, id);
    const record = dump && recordIn(dump);
    if (!record) continue;
    // The overview's charts read the last day from Redis.
    if (rank >= aged && now - (record.endedAt ?? 0) < DAY_MS) break;
    if (!isSettled({ dump, record }, now)) continue;
    candidates.push({ dump, record });
    if ((chars += Object.values(dump.fields).join('').length) > BATCH_CHARS) break;
  }
  // A round may have been retried, and have ended again, since the first read.
  const stillOwed = new Set(await roundsOwingFiles(store, store.home.machine));
  return candidates.filter(({ dump }) => !stillOwed.has(dump.id));
}

/** Removes an archived record from Redis. A shared Redis keeps its key and its machine, for the other machines. */
function leaveRedis(store: Store, { dump, record }: Candidate): Promise<boolean> {
  const { isShared, machine } = store.home;
  const { all, lasting } = pointersTo(record);
  return removeRecord(store, dump.id, {
    ...removalOf(dump),
    unless: keys.inUse(dump.id),
    pointers: all.filter((pointer) => !isShared || !lasting.includes(pointer)),
    writes: isShared ? [['HSET', keys.archived, dump.id, machine]] : [],
  });
}

async function moveBatch(store: Store, set: string, afterMs: number): Promise<number> {
  const { archive } = store.home;
  const candidates = await nextBatch(store, set, afterMs);
  if (candidates.length === 0) return 0;
  const rows = candidates.map(({ dump, record }) => rowOf(dump, record));
  await archive.add(candidates.map(({ dump }, at) => ({ dump, row: rows[at]! })));
  crashWindow('before', 'archived');
  const left = await Promise.all(candidates.map((item) => leaveRedis(store, item)));
  crashWindow('after', 'archived');
  await archive.release(rows.filter((_, at) => !left[at]));
  return left.filter(Boolean).length;
}

/** Moves this machine's old rounds and runs from Redis to its home, and counts them. */
export async function archiveOld(store: Store, afterMs: number): Promise<number> {
  const { archive, machine } = store.home;
  let total = 0;
  for (const set of [keys.ended(machine), keys.runsEnded(machine)]) {
    for (let moved = -1; moved !== 0; total += moved)
      moved = await archive.exclusively(() => moveBatch(store, set, afterMs));
  }
  return total;
}

/** Copies this machine's rounds and runs that have no copy in the home, as after an upgrade. */
export async function copyUncopied(store: Store): Promise<void> {
  const { archive, machine, writeCount } = store.home;
  const copied = new Set(await archive.copiedIds());
  const ids = (await unionOf(store, [keys.all, keys.runs()])).flatMap(([id]) => (copied.has(id) ? [] : id));
  const [rounds, runs] = [await findRounds(store, ids), await findRuns(store, ids)];
  const own = [
    ...rounds.flatMap(({ round: { id, request }, revision }) => (request.machine === machine ? { id, revision } : [])),
    ...runs.flatMap(({ run, revision }) => (run.machine === machine ? { id: run.id, revision } : [])),
  ];
  for (const { id, revision } of own) {
    // Copies are put back only into a Redis whose write count is too low, so there must be a count.
    if (writeCount?.read() === 0) await runScript(store, 'amend', id, { revision, writes: [] });
    if (await owesNoFiles(store, machine, id)) await archive.exclusively(() => writeHomeCopy(store, id, revision));
  }
}
