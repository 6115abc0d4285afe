import { DAY_MS } from '../base/time.ts';
import type { Store } from './connection.ts';
import { keys } from './keys.ts';

/** Longer than any round waits for a limit to lift. */
const KEPT_MS = 30 * DAY_MS;

/** The rounds of a chat request whose reply nobody has had, oldest first. One may not have been queued yet. */
export async function unansweredIds(store: Store, digest: string): Promise<string[]> {
  return (await store.smembers(keys.unanswered(digest))).toSorted();
}

export async function noteUnanswered(store: Store, digest: string, id: string): Promise<void> {
  await Promise.all([store.sadd(keys.unanswered(digest), id), store.pexpire(keys.unanswered(digest), KEPT_MS)]);
}

export async function noteAnswered(store: Store, digest: string, id: string): Promise<void> {
  await store.srem(keys.unanswered(digest), id);
}
