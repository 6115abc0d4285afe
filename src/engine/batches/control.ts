import { newRound, type Round } from '../../../machines/round/record.ts';
import { mintRoundId } from '../../contract/ids.ts';
import { listBatches, readRows, removeBatch, type Batch } from '../../home/batch-files.ts';
import { storeTime } from '../../store/connection.ts';
import { createRound } from '../../store/create.ts';
import { loadRound, readRounds, readText } from '../../store/records.ts';
import { followPointer } from '../../store/archive-read.ts';
import { keys } from '../../store/keys.ts';
import { providerNamed } from '../../providers/index.ts';
import { assertMaySend } from '../access.ts';
import { provideFiles } from '../rounds/attachments.ts';
import { applyDecision } from '../rounds/control.ts';
import { newSentinel } from '../rounds/plan.ts';
import type { Call, Services } from '../services.ts';
import { assertStoreIsSafe } from '../store/safety.ts';
import { fileKeyOf, fileLanes, isBeingQueued } from './locks.ts';
import { forgetOutput } from './output.ts';
import { attemptKey, forgetRow, isUnfinished, mapInGroups, withStandings, type Standing } from './standing.ts';

type Home = Pick<Services, 'store' | 'paths'>;
type Keyed = { key: string; standing: Standing | undefined };

/** Queues a copy of a round under the row's next key. However often that is repeated, there is one copy. */
async function queueCopy(call: Call, { id, request }: Round, key: string): Promise<void> {
  const { store } = call;
  await assertMaySend(call, request);
  await provideFiles(call, {}, request.attachments, request.profiles);
  const now = await storeTime(store);
  const conversation =
    request.url === null ? null : providerNamed(request.provider).conversationAt(new URL(request.url));
  const copy = newRound(mintRoundId(), { ...request, key, sentinel: newSentinel(now) }, conversation, now);
  const [prompt, context] = await Promise.all([readText(store, id, 'prompt'), readText(store, id, 'context')]);
  await createRound(store, copy, { prompt, context, again: true });
}

/** Asks rows again, each of which `mayAskAgain`. A failed round that was never sent is itself queued again. */
export async function askAgain(call: Call, rows: Keyed[]): Promise<void> {
  if (rows.length > 0) await assertStoreIsSafe(call);
  for (const { key, standing } of rows) {
    const { round } = await loadRound(call.store, standing!.id);
    // A person may have taken the round up since its standing was read.
    if (round.endedAt !== standing!.endedAt) continue;
    if (round.step === 'failed' && round.sent === 'no') await applyDecision('retry', [round], call);
    else
      await queueCopy(
        call,
        (await loadRound(call.store, standing!.firstId)).round,
        attemptKey(key, standing!.attempt + 1),
      );
    forgetRow(key);
  }
}

export async function cancelRows(call: Call, rows: Keyed[]): Promise<void> {
  const unfinished = rows.filter(({ standing }) => isUnfinished(standing));
  const rounds = await readRounds(
    call.store,
    unfinished.map(({ standing }) => standing!.id),
  );
  await applyDecision('cancel', rounds, call);
  for (const { key } of unfinished) forgetRow(key);
}

/** Cancels the unsent rounds of rows that a batch no longer has, unless another batch has them. Returns how many. */
export async function cancelFormerRows(call: Call, batch: Batch, formerKeys: string[]): Promise<number> {
  const former = await withStandings(
    call.store,
    formerKeys.map((key) => ({ key })),
  );
  const unsent = former.filter(({ standing }) => isUnfinished(standing) && standing!.sent === 'no');
  if (unsent.length === 0) return 0;
  const wanted = new Set<string>();
  for (const other of await listBatches(call.paths))
    if (other.id !== batch.id && !other.isComplete)
      for (const { key } of (await readRows(call.paths, other)).rows) wanted.add(key);
  const unwanted = unsent.filter(({ key }) => !wanted.has(key));
  await cancelRows(call, unwanted);
  return unwanted.length;
}

async function allKeysOf({ paths }: Home, batch: Batch): Promise<string[]> {
  const { rows, formerKeys } = await readRows(paths, batch);
  return [...rows.map(({ key }) => key), ...formerKeys];
}

/** Every round that a batch has asked, in this run or an earlier one. */
export async function roundsOfBatch(home: Home, batch: Batch): Promise<Round[]> {
  const rows = await withStandings(
    home.store,
    (await allKeysOf(home, batch)).map((key) => ({ key })),
  );
  return (await mapInGroups(rows, ({ standing }) => readRounds(home.store, standing?.ids ?? []))).flat();
}

async function hasRounds(home: Home, batch: Batch): Promise<boolean> {
  for (const key of await allKeysOf(home, batch))
    for (const attempt of [1, 2])
      if (await followPointer(home.store, keys.byKey(attemptKey(key, attempt)))) return true;
  return false;
}

/** Removes the batches whose rounds have all been deleted, with their copies of the user's sheets. */
export async function sweepBatches(home: Home): Promise<void> {
  for (const batch of await listBatches(home.paths))
    await fileLanes.run(fileKeyOf(batch), 'sweep', undefined, async () => {
      if (isBeingQueued(batch.id) || (await hasRounds(home, batch).catch(() => true))) return;
      await removeBatch(home.paths, batch.id);
      forgetOutput(batch.id);
    });
}
