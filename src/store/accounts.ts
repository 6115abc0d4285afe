import type { Round } from '../../machines/round/record.ts';
import { readBudgets, type Budget } from './budgets.ts';
import { storeTime, type Store } from './connection.ts';
import { machineWith, readMachines, type Machine } from './fleet.ts';
import { keys } from './keys.ts';
import { publish } from './news.ts';
import { findRounds } from './records.ts';

export interface AccountState {
  profile: string;
  /** The machine that has the profile. */
  machine: Machine | undefined;
  budgets: Budget[];
  now: number;
  running: number;
  queued: number;
  paused: boolean;
  /** Null once it has passed. */
  coolUntil: number | null;
  /** The rounds that found trouble; only they are admitted until they find it gone. */
  holders: Round[];
}

export async function readAccount(store: Store, account: string): Promise<AccountState> {
  const [now, running, queued, [paused, cooldown], holderIds, machines] = await Promise.all([
    storeTime(store),
    store.zcard(keys.slots(account)),
    store.zcard(keys.waiting(account)),
    store.zmscore(keys.stops(account), 'paused', 'cooldown'),
    store.zrange(keys.holds(account), '0', '-1'),
    readMachines(store),
  ]);
  const holders = (await findRounds(store, holderIds)).map(({ round }) => round);
  const profile = account.slice(0, account.indexOf('/'));
  const machine = machineWith(machines, profile);
  const budgets = await readBudgets(store, account, machine?.limits, now);
  return {
    profile,
    machine,
    budgets,
    now,
    running,
    queued,
    paused: !!paused,
    coolUntil: Number(cooldown) > now ? Number(cooldown) : null,
    holders,
  };
}

export function waitingRounds(store: Store, account: string, from: number, count: number): Promise<string[]> {
  return store.zrange(keys.waiting(account), String(from), String(from + count - 1));
}

/** Resuming lifts a pause and nothing else: a cooldown is the site's to lift. */
export async function setPaused(store: Store, account: string, paused: boolean): Promise<void> {
  await (paused ? store.zadd(keys.stops(account), '+inf', 'paused') : store.zrem(keys.stops(account), 'paused'));
  await publish(store, { kind: 'account', account });
}

/** How long until the send turn is free, if nobody gives it up sooner. */
export async function sendTurnWaitMs(store: Store, account: string): Promise<number> {
  const [now, [, until]] = await Promise.all([
    storeTime(store),
    store.zrevrange(keys.sendTurn(account), 0, 0, 'WITHSCORES'),
  ]);
  return Math.max(0, Number(until ?? 0) - now);
}
