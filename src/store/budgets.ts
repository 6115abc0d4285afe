import { DAY_MS, HOUR_MS } from '../base/time.ts';
import type { Store } from './connection.ts';
import type { Presence } from './machines.ts';
import { keys } from './keys.ts';

const periodMs = { hour: HOUR_MS, day: DAY_MS };

export interface Budget {
  period: keyof typeof periodMs;
  limit: number;
  /** Rounds sent in the last such period, and those on their way to being sent. */
  used: number;
  /** When the budget has room again. Null if it has room now. */
  spentUntil: number | null;
}

/** Reads the hourly and daily budgets that `accounts` share, since they have one login. */
export function readBudgets(
  store: Store,
  accounts: string[],
  limits: Presence['limits'] | undefined,
  now: number,
): Promise<Budget[]> {
  const read = async (period: Budget['period']): Promise<Budget> => {
    const limit = limits![period];
    const since = `(${now - periodMs[period]}`;
    const counts = await Promise.all(accounts.map((account) => store.zcount(keys.spent(account), since, '+inf')));
    const used = counts.reduce((sum, count) => sum + count);
    if (used < limit) return { period, limit, used, spentUntil: null };
    const newest = await Promise.all(
      accounts.map((account) =>
        store.zrevrangebyscore(keys.spent(account), '+inf', since, 'WITHSCORES', 'LIMIT', 0, limit),
      ),
    );
    const times = newest.flat().flatMap((field, index) => (index % 2 === 1 ? Number(field) : []));
    const spentAt = times.toSorted((one, other) => other - one)[limit - 1];
    return { period, limit, used, spentUntil: spentAt === undefined ? now : spentAt + periodMs[period] };
  };
  return Promise.all((['hour', 'day'] as const).filter((period) => limits?.[period]).map(read));
}
