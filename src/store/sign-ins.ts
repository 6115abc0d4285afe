import { iso } from '../base/time.ts';
import type { SignIn } from '../contract/views/engine.ts';
import type { Store } from './connection.ts';
import { keys } from './keys.ts';

/** The Redis command that records what a site was seen to make of an account's sign-in. */
export const signInWrite = (account: string, state: SignIn['state'], at: number): [string, ...string[]] => [
  'HSET',
  keys.signIns,
  account,
  JSON.stringify({ state, at: iso(at) } satisfies SignIn),
];

/** The latest sighting of each account that has had one. */
export async function readSignIns(store: Store): Promise<Record<string, SignIn>> {
  const stored = Object.entries(await store.hgetall(keys.signIns));
  return Object.fromEntries(stored.map(([account, json]) => [account, JSON.parse(json) as SignIn]));
}
