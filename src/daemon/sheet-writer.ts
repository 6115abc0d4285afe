import { setTimeout as sleep } from 'node:timers/promises';
import { hasEnded } from '../../machines/round/state.ts';
import { messageOf } from '../base/errors.ts';
import { writeFailures, writeSheet } from '../engine/batches/output.ts';
import { forgetChanged } from '../engine/batches/standing.ts';
import type { Services } from '../engine/services.ts';
import { ensureStoreIsWhole } from '../engine/store/repair.ts';
import { listBatches, readRows, type Batch, type Row } from '../home/batch-files.ts';
import { findRound } from '../store/records.ts';

const LEAST_REST_MS = 250;
/** A sheet is written whole, so the writer rests this many times as long as that took. */
const REST_FACTOR = 10;

/** Writes each batch's output as its rows finish, whether or not anybody is waiting. */
export function startSheetWriter(services: Services): void {
  const { store, paths, eventBus, settings, log } = services;
  const warn = (error: unknown): void => log.warn(messageOf(error));
  /** For each batch that is being written: whether a row has ended since that write began. */
  const isBehind = new Map<string, boolean>();

  async function keepUp(batch: Batch): Promise<void> {
    if (isBehind.has(batch.id)) return void isBehind.set(batch.id, true);
    do {
      isBehind.set(batch.id, false);
      const startedAt = performance.now();
      await writeSheet(services, batch);
      await sleep(Math.max(LEAST_REST_MS, REST_FACTOR * (performance.now() - startedAt)));
    } while (isBehind.get(batch.id));
    isBehind.delete(batch.id);
  }

  async function write(isDue: (batch: Batch) => boolean): Promise<void> {
    const due = (await listBatches(paths)).filter((batch) => batch.output !== null && isDue(batch));
    if (due.length > 0) await ensureStoreIsWhole(services);
    for (const batch of due) void keepUp(batch);
  }

  async function writeSheetsWith(id: string): Promise<void> {
    const writing = (await listBatches(paths)).filter(({ output }) => output !== null);
    const request = writing.length > 0 ? (await findRound(store, id))?.round.request : undefined;
    for (const batch of writing.filter(({ labels }) => labels.includes(request?.label ?? ''))) {
      // A complete output is the user's. It is touched again only if one of its own rows has been taken up again.
      const isRow = ({ key }: Row): boolean => key === request!.key?.replace(/#\d+$/, '');
      if (!batch.isComplete || (await readRows(paths, batch)).rows.some(isRow)) void keepUp(batch);
    }
  }

  eventBus.listen((event) => {
    forgetChanged(event);
    if (event.kind === 'resync') write(({ isComplete }) => !isComplete).catch(warn);
    if (event.kind === 'change' && hasEnded(event.change.state)) writeSheetsWith(event.id).catch(warn);
  });
  setInterval(() => void write(({ id }) => writeFailures.has(id)).catch(warn), settings.reapSeconds * 1000);
}
