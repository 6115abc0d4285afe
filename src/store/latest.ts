import { DAY_MS } from '../base/time.ts';
import { isRunId } from '../contract/ids.ts';
import type { Wanted } from '../contract/references.ts';
import type { Store } from './connection.ts';
import { keys } from './keys.ts';

/* What `last` means to each caller: the job that it last asked for, and the run. A run is a caller too, by its id. */

const KEPT_MS = 90 * DAY_MS;

async function write(store: Store, caller: string, command: 'hset' | 'hsetnx', ids: Record<string, string | null>) {
  const key = keys.latest(caller);
  const writes = Object.entries(ids).flatMap(([field, id]) => (id ? [[command, key, field, id]] : []));
  if (writes.length > 0) await store.multi([...writes, ['pexpire', key, KEPT_MS]]).exec();
}

export const noteLatest = (store: Store, caller: string, id: string): Promise<void> =>
  write(store, caller, 'hset', { job: id, run: isRunId(id) ? id : null });

/** The caller's latest job. Where a round is wanted, a run stands for its own latest, if it has one. */
export async function latestOf(store: Store, caller: string, wanted: Wanted): Promise<string | null> {
  const [own, inherited] = await store.hmget(keys.latest(caller), wanted === 'run' ? 'run' : 'job', 'inherited');
  const id = own ?? (wanted === 'run' ? null : (inherited ?? null));
  return id && wanted === 'round' && isRunId(id) ? ((await store.hget(keys.latest(id), 'job')) ?? id) : id;
}

/** Starts a run off with its caller's latest, so that what the caller asks later does not change what a step means. */
export async function inheritLatest(store: Store, runId: string, caller: string): Promise<void> {
  const [inherited, run] = await Promise.all([latestOf(store, caller, 'round'), latestOf(store, caller, 'run')]);
  await write(store, runId, 'hsetnx', { inherited, run });
}
