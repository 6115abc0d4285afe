import { z } from 'zod';
import { DAY_MS } from '../base/time.ts';
import type { Store } from './connection.ts';
import { keys } from './keys.ts';

const MEMORY_MS = 30 * DAY_MS;

/** What browser commands know of a tab, stored so that it outlives the worker. */
const tabMemory = z.object({
  refsBelow: z.int().default(1),
  numberedFrames: z.int().default(0),
  isInFrame: z.boolean().default(false),
  hasRules: z.boolean().default(false),
  isEmulated: z.boolean().default(false),
});
type TabMemory = z.infer<typeof tabMemory>;

export async function readTabMemory(store: Store, targetId: string): Promise<TabMemory> {
  return tabMemory.parse(JSON.parse((await store.get(keys.tabMemory(targetId))) ?? '{}'));
}

export async function writeTabMemory(store: Store, targetId: string, memory: TabMemory): Promise<void> {
  await store.set(keys.tabMemory(targetId), JSON.stringify(memory), 'PX', MEMORY_MS);
}

/** The tab that a session or a tab's name leads to. */
const binding = z.object({
  profile: z.string(),
  /** Which start of the browser the target belongs to. */
  run: z.string(),
  targetId: z.string(),
  tabId: z.int(),
  /** The tab's last known address, without the query, which can hold a token. */
  place: z.string(),
  /** We opened the tab, and so may close it. */
  isOurs: z.boolean(),
});
export type Binding = z.infer<typeof binding>;

/** The session of a caller that names none. */
export const DEFAULT_SESSION = 'default';

export const urlWithoutQuery = (url: string): string => {
  const { protocol = '', origin, pathname } = URL.parse(url) ?? {};
  return /^https?:$/.test(protocol) ? `${origin}${pathname}` : 'about:blank';
};

type BindableTab = Pick<Binding, 'profile' | 'targetId'> & { id: number; url: string; link: Pick<Binding, 'run'> };

export function bindingTo({ id, targetId, profile, link, url }: BindableTab, isOurs: boolean): Binding {
  return { profile, run: link.run, targetId, tabId: id, place: urlWithoutQuery(url), isOurs };
}

/** A machine's sessions, or its names for tabs: each leads to one tab. */
export function bindings(
  { store, machine, caller }: { store: Store; machine: string; caller?: { hasSecretInput?: boolean } },
  kind: 'sessions' | 'tab-names',
) {
  const key = keys.bindings(kind, machine);
  const parse = (text: string): Binding => binding.parse(JSON.parse(text));
  // The caller's secret may be in the address.
  const kept = (bound: Binding): Binding => (caller?.hasSecretInput ? { ...bound, place: 'about:blank' } : bound);
  return {
    get: (name: string): Promise<Binding | undefined> =>
      store.hget(key, name).then((text) => (text ? parse(text) : undefined)),
    all: async (): Promise<[string, Binding][]> =>
      Object.entries(await store.hgetall(key))
        .toSorted(([one], [other]) => one.localeCompare(other))
        .map(([name, text]) => [name, parse(text)]),
    set: (name: string, bound: Binding): Promise<unknown> => store.hset(key, name, JSON.stringify(kept(bound))),
    remove: async (name: string): Promise<boolean> => (await store.hdel(key, name)) > 0,
  };
}
