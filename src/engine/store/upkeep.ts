import { readdir, stat } from 'node:fs/promises';
import { messageOf } from '../../base/errors.ts';
import { DAY_MS, HOUR_MS } from '../../base/time.ts';
import { isRunId } from '../../contract/ids.ts';
import { sweepLongReplies } from '../../home/long-replies.ts';
import { RunFiles } from '../../store/run-files.ts';
import { isStored } from '../../store/archive-read.ts';
import { archiveOld, copyUncopied } from '../../store/archive-write.ts';
import { eraseDeleted } from '../../store/deletion.ts';
import { expireInArchive, expireInRedis } from '../../store/retention.ts';
import type { Services } from '../services.ts';
import { sweepFiles } from '../blobs.ts';
import { ensureStoreIsWhole } from './repair.ts';

let sweptAt = 0;

/** Removes the folders of runs that were never stored, since they may hold secrets. */
async function sweepRunFolders({ store, paths }: Services): Promise<void> {
  for (const id of (await readdir(paths.runs).catch(() => [])).filter(isRunId)) {
    const files = new RunFiles(paths, id);
    const changedAt = (await stat(files.folder).catch(() => undefined))?.mtimeMs ?? Date.now();
    if (Date.now() - changedAt > HOUR_MS && !(await isStored(store, id))) await files.remove();
  }
}

/** Brings the index up to date in the background, so that a search seldom has much to wait for. */
export function updateSearchIndex({ store, log }: Services): void {
  store.home.search.call('update').catch((error: unknown) => log.warn(`The search index: ${messageOf(error)}`));
}

/**
 * Applies the user's retention, removes the files of what has been deleted, and moves what is old to the archive. What
 * reads the whole home is done once an hour, unless `isThorough`.
 */
export async function maintainStore(services: Services, isThorough = false) {
  const { store, settings } = services;
  await ensureStoreIsWhole(services);
  const sweeps = isThorough || Date.now() - sweptAt > HOUR_MS;
  if (sweeps) sweptAt = Date.now();
  const keepMs = settings.retentionDays * DAY_MS;
  const expired = (await expireInRedis(store, keepMs)) + (sweeps ? await expireInArchive(store, keepMs) : 0);
  if ((await eraseDeleted(store)) > 0 || sweeps) await sweepFiles(services);
  if (sweeps) await sweepRunFolders(services);
  if (sweeps) await sweepLongReplies(services.paths);
  const archived = await archiveOld(store, settings.archiveDays * DAY_MS);
  if (sweeps) await copyUncopied(store);
  // With no archive there is little to index, and that is left to the first search.
  if (sweeps && (store.home.search.exists || store.home.archive.index.stamps().size > 0)) updateSearchIndex(services);
  return { expired, archived };
}
