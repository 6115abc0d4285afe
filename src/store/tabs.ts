import type { Store } from './connection.ts';
import { keys } from './keys.ts';
import { tabRegistrationWrites } from './indexes.ts';

const SIGN_IN_MS = 30 * 60_000;

export function mintTabId(store: Store): Promise<number> {
  return store.incr(keys.lastTabId);
}

/**
 * Maps surf's own tab ids to the browser's targets, for the hub. A target from an earlier start of the browser is void.
 */
export function tabRegistry(store: Store) {
  return {
    epochOf: async (tabId: number): Promise<number> => Number(await store.hget(keys.tab(tabId), 'epoch')),

    profileOf: (tabId: number): Promise<string | null> => store.hget(keys.tab(tabId), 'profile'),

    async targetOf(tabId: number, run: string): Promise<string | undefined> {
      const [boundRun, target] = await store.hmget(keys.tab(tabId), 'run', 'target');
      return boundRun === run && target ? target : undefined;
    },

    borrowedBy: (tabId: number): Promise<string | null> => store.hget(keys.tab(tabId), 'borrowed'),

    async bind(tabId: number, run: string, target: string): Promise<void> {
      await store.hset(keys.tab(tabId), { run, target });
    },
  };
}

/** The target that a tab was last bound to, in whichever run of the browser. */
export const lastTargetOf = (store: Store, tabId: number): Promise<string | null> =>
  store.hget(keys.tab(tabId), 'target');

export interface TabEntry {
  tabId: number;
  profile: string;
  /** The round that it was opened for; null if it is for signing in. */
  roundId: string | null;
  /** When a sign-in tab stops being surf's, and whether it then stays open, as one on a person's screen does. */
  signIn?: { until: number; stays: boolean; provider?: string };
}

function entryOf(tabId: number, profile: string, purpose: string): TabEntry {
  const signIn = purpose.startsWith('{') ? (JSON.parse(purpose) as TabEntry['signIn']) : undefined;
  return { tabId, profile, roundId: signIn ? null : purpose, signIn };
}

/** Registers an account's one sign-in tab, or extends its time, and returns its id. */
export async function registerSignInTab(
  store: Store,
  profile: string,
  provider: string,
  stays: boolean,
): Promise<number> {
  const open = (await listTabs(store, profile)).find(
    ({ signIn }) => signIn?.provider === provider && signIn.until > Date.now(),
  );
  const tabId = open?.tabId ?? (await mintTabId(store));
  await Promise.all(
    tabRegistrationWrites(tabId, profile, JSON.stringify({ until: Date.now() + SIGN_IN_MS, stays, provider })).map(
      ([command, ...args]) => store.call(command!, args),
    ),
  );
  return tabId;
}

export async function listTabs(store: Store, profile: string): Promise<TabEntry[]> {
  return Object.entries(await store.hgetall(keys.tabs(profile))).map(([tabId, purpose]) =>
    entryOf(Number(tabId), profile, purpose),
  );
}

export async function findTab(store: Store, tabId: number): Promise<TabEntry | undefined> {
  const profile = await store.hget(keys.tab(tabId), 'profile');
  const purpose = profile && (await store.hget(keys.tabs(profile), String(tabId)));
  return purpose ? entryOf(tabId, profile, purpose) : undefined;
}

export async function forgetTab(store: Store, profile: string, tabId: number): Promise<void> {
  // The entry goes last, so that the reaper comes back to a tab that is half forgotten.
  await Promise.all([store.del(keys.tab(tabId)), store.hdel(keys.tabs(profile), String(tabId))]);
}

/** The tabs that were opened for a round or for signing in, by target. */
export async function ownTargets(store: Store, profile: string): Promise<Map<string, TabEntry>> {
  const bound = async (entry: TabEntry): Promise<[string, TabEntry][]> => {
    const [target, borrowed] = await store.hmget(keys.tab(entry.tabId), 'target', 'borrowed');
    return target && target !== borrowed ? [[target, entry]] : [];
  };
  return new Map((await Promise.all((await listTabs(store, profile)).map(bound))).flat());
}

/** The round that has a named tab now. */
export async function borrowerOf(store: Store, targetId: string): Promise<string | null> {
  return (await store.zrange(keys.namedTab(targetId), '0', '0'))[0] ?? null;
}

/** Notes the last use of a tab that `--create-tab` opened. The reaper closes it once it has long been idle. */
export async function keepTab(store: Store, profile: string, targetId: string, usedAt: number): Promise<void> {
  await store.zadd(keys.keptTabs(profile), usedAt, targetId);
}

export async function stopKeeping(store: Store, profile: string, targetId: string): Promise<void> {
  await store.zrem(keys.keptTabs(profile), targetId);
}

export function keptTabsUnusedSince(store: Store, profile: string, time: number): Promise<string[]> {
  return store.zrangebyscore(keys.keptTabs(profile), '-inf', time);
}
