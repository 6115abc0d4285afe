import { runScript, type Store } from './connection.ts';
import { keys } from './keys.ts';

/** A round's BullMQ job, with the lock that its worker holds. */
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

/** Leases the tab under a new epoch, if this job is the round's current one and its lock still holds. */
export async function claimLease(store: Store, lock: JobLock): Promise<Lease | undefined> {
  const claim = { ...lock, tabKey: keys.tab(lock.tabId) };
  const epoch = await runScript<number | null>(store, 'claim', lock.roundId, claim);
  return epoch === null ? undefined : { ...claim, epoch };
}
