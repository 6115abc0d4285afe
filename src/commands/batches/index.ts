import type { batchCommands } from '../../contract/batches/index.ts';
import { askAgain, cancelRows } from '../../engine/batches/control.ts';
import { queueLanes } from '../../engine/batches/locks.ts';
import { markIncomplete } from '../../engine/batches/output.ts';
import { mapInGroups, mayAskAgain } from '../../engine/batches/standing.ts';
import { causeOfRow, rowsOf, stateOfRow, viewBatch } from '../../engine/batches/view.ts';
import { assertIdOrFilter } from '../../engine/rounds/control.ts';
import { readResultText } from '../../engine/rounds/view.ts';
import type { Handler, HandlersOf } from '../../engine/services.ts';
import { listBatches, loadBatch } from '../../home/batch-files.ts';
import { findRound } from '../../store/records.ts';
import { askBatch } from './ask.ts';
import { resultHandlers } from './result.ts';

const batches: Handler<'batches'> = async ({ limit }, call) => {
  const all = await listBatches(call.paths);
  return {
    batches: await Promise.all(all.slice(0, limit).map((one) => viewBatch(call, one))),
    more: all.length > limit,
  };
};

const status: Handler<'batch.status'> = async ({ id = '' }, call) => viewBatch(call, await loadBatch(call.paths, id));

const listRows: Handler<'batch.rows'> = async ({ id, state, code, offset, limit }, call) => {
  const batch = await loadBatch(call.paths, id);
  const chosen = (await rowsOf(call, batch)).filter(
    (row) => (!state || stateOfRow(batch, row) === state) && (!code || causeOfRow(row)?.code === code),
  );
  const rows = await mapInGroups(chosen.slice(offset, offset + limit), async (row) => {
    const { line, standing } = row;
    const answer = standing?.state === 'answered' ? await readResultText(call.store, standing) : undefined;
    const title = standing && (await findRound(call.store, standing.firstId))?.round.request.title;
    return {
      line,
      id: standing?.id ?? null,
      title,
      state: stateOfRow(batch, row),
      code: standing?.problem?.code,
      answer,
    };
  });
  return { rows, total: chosen.length, more: offset + limit < chosen.length };
};

const cancel: Handler<'batch.cancel'> = async ({ id = '', dry_run, ...filter }, call) => {
  assertIdOrFilter('cancel', id, filter);
  // Rows that are still being queued are cancelled too.
  if (!dry_run)
    await queueLanes.run(id, 'cancel', call.signal, async () =>
      cancelRows(call, await rowsOf(call, await loadBatch(call.paths, id))),
    );
  return status({ id }, call);
};

const retry: Handler<'batch.retry'> = async ({ id = '', dry_run, ...filter }, call) => {
  assertIdOrFilter('retry', id, filter);
  const retried = await queueLanes.run(id, 'retry', call.signal, async () => {
    const batch = await loadBatch(call.paths, id);
    const rows = (await rowsOf(call, batch)).filter(({ standing }) => mayAskAgain(standing));
    if (dry_run || rows.length === 0) return rows.length;
    await markIncomplete(call, batch);
    await askAgain(call, rows);
    return rows.length;
  });
  return { ...(await status({ id }, call)), retried, dry_run };
};

export const batchHandlers: HandlersOf<typeof batchCommands> = {
  batches,
  'batch.ask': askBatch,
  'batch.status': status,
  'batch.rows': listRows,
  'batch.cancel': cancel,
  'batch.retry': retry,
  ...resultHandlers,
};
