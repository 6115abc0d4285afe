import type { Round } from '../../machines/round/record.ts';
import { sha256 } from '../base/files.ts';
import { sizesOf } from './archive-read.ts';
import { readBudgets, type Budget } from './budgets.ts';
import { storeTime, type Store } from './connection.ts';
import { machineWith, readMachines, type Machine } from './machines.ts';
import { keys } from './keys.ts';
import { publish } from './event-bus.ts';
import { readRounds } from './records.ts';

export interface AccountState {
  profile: string;
  provider: string;
  /** The machine that has the profile. */
  machine: Machine | undefined;
  budgets: Budget[];
  now: number;
  /** The slots that are taken in this profile alone. */
  running: number;
  queued: number;
  paused: boolean;
  /** When the account's cooldown ends. Null if it has none now. */
  coolUntil: number | null;
  /** The rounds that found a problem with the account. Only they are admitted, until they find it gone. */
  holders: Round[];
  /** Other profiles' accounts with the same login, which share its slots, cooldown, budgets and holds. */
  sameLoginAccounts: SameLoginAccount[];
}

interface SameLoginAccount extends Pick<AccountState, 'running' | 'holders'> {
  account: string;
}

const profileOf = (account: string): string => account.slice(0, account.indexOf('/'));
const providerOf = (account: string): string => account.slice(account.indexOf('/') + 1);

/** Records whose login an account has, by the site's id for the user, of which only a digest is kept. True if that has changed. */
export async function noteLogin(store: Store, account: string, user: string | null): Promise<boolean> {
  const login = user ? sha256(`${providerOf(account)}/${user}`) : null;
  if (login === (await store.hget(keys.logins, account))) return false;
  await (login ? store.hset(keys.logins, account, login) : store.hdel(keys.logins, account));
  await publish(store, { kind: 'account', account });
  return true;
}

/** The other accounts that were last seen with the same login. */
async function readSameLoginAccounts(store: Store, account: string): Promise<string[]> {
  const logins = await store.hgetall(keys.logins);
  return Object.keys(logins).filter((other) => other !== account && logins[other] === logins[account]);
}

async function readUse(store: Store, account: string) {
  const [running, paused, cooldown, holderIds] = await Promise.all([
    store.zcard(keys.slots(account)),
    store.zscore(keys.stops(account), 'paused'),
    store.zscore(keys.stops(account), 'cooldown'),
    store.zrange(keys.holds(account), '0', '-1'),
  ]);
  const holders = await readRounds(store, holderIds);
  return { account, running, paused: !!paused, cooldown: Number(cooldown), holders };
}

export async function readAccount(store: Store, account: string): Promise<AccountState> {
  const [now, own, queued, machines, otherNames] = await Promise.all([
    storeTime(store),
    readUse(store, account),
    store.zcard(keys.waiting(account)),
    readMachines(store),
    readSameLoginAccounts(store, account),
  ]);
  const profile = profileOf(account);
  const machine = machineWith(machines, profile);
  const [budgets, others] = await Promise.all([
    readBudgets(store, [account, ...otherNames], machine?.limits, now),
    Promise.all(otherNames.map((name) => readUse(store, name))),
  ]);
  const cooldown = Math.max(own.cooldown, ...others.map((other) => other.cooldown));
  const sameLoginAccounts = others
    // A machine that is away would never give back its slots, or lift its hold.
    .filter((other) => machineWith(machines, profileOf(other.account))?.online)
    .map(({ account: name, running, holders }) => ({
      account: name,
      running,
      // A browser that is signed out no longer has the login.
      holders: holders.filter(({ problem }) => problem?.code !== 'signed_out'),
    }));
  const { running, paused, holders } = own;
  const coolUntil = cooldown > now ? cooldown : null;
  const provider = providerOf(account);
  return { profile, provider, machine, budgets, now, running, queued, paused, coolUntil, holders, sameLoginAccounts };
}

export async function hasRoundsAt(store: Store, provider: string): Promise<boolean> {
  return (await sizesOf(store, { rounds: keys.index('provider', provider) })).rounds! > 0;
}

export async function isPaused(store: Store, account: string): Promise<boolean> {
  return (await store.zscore(keys.stops(account), 'paused')) !== null;
}

export function slotsTaken({ running, sameLoginAccounts }: AccountState): number {
  return sameLoginAccounts.reduce((sum, other) => sum + other.running, running);
}

export function runningRounds(store: Store, account: string): Promise<string[]> {
  return store.zrange(keys.slots(account), '0', '-1');
}

export function waitingRounds(store: Store, account: string, from: number, count: number): Promise<string[]> {
  return store.zrange(keys.waiting(account), String(from), String(from + count - 1));
}

/** Pauses or resumes an account. Resuming does not end a cooldown, which the site imposed. */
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
