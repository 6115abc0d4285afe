import { runScript, type Store } from './connection.ts';
import { keys } from './keys.ts';

/** A job, as the worker that has its lock knows it. */
export interface JobLock {
  roundId: string;
  tabId: number;
  jobId: string;
  lockKey: string;
  token: string;
}

export interface Lease extends JobLock {
  tabKey: string;
  epoch: number;
}

/** A new epoch of the tab, if this job is the round's current one and its lock still holds. */
export async function claimLease(store: Store, lock: JobLock): Promise<Lease | undefined> {
  const claim = { ...lock, tabKey: keys.tab(lock.tabId) };
  const epoch = await runScript<number | null>(store, 'claim', lock.roundId, claim);
  return epoch === null ? undefined : { ...claim, epoch };
}
