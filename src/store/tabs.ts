import type { Store } from './connection.ts';
import { keys } from './keys.ts';

export function mintTabId(store: Store): Promise<number> {
  return store.incr(keys.lastTabId);
}

/** Our lasting tab ids, as the hub needs them. A binding from an earlier run of the browser is void. */
export function tabRegistry(store: Store) {
  return {
    epochOf: async (tabId: number): Promise<number> => Number(await store.hget(keys.tab(tabId), 'epoch')),

    async targetOf(tabId: number, run: string): Promise<string | undefined> {
      const [boundRun, target] = await store.hmget(keys.tab(tabId), 'run', 'target');
      return boundRun === run && target ? target : undefined;
    },

    async bind(tabId: number, run: string, target: string): Promise<void> {
      await store.hset(keys.tab(tabId), { run, target });
    },
  };
}

/** Each tab of ours in this browser, and the round that it was opened for. */
export async function listTabs(store: Store, profile: string): Promise<{ tabId: number; roundId: string }[]> {
  const tabs = await store.hgetall(keys.tabs(profile));
  return Object.entries(tabs).map(([tabId, roundId]) => ({ tabId: Number(tabId), roundId }));
}

export async function forgetTab(store: Store, profile: string, tabId: number): Promise<void> {
  await store.multi().del(keys.tab(tabId)).hdel(keys.tabs(profile), String(tabId)).exec();
}
