import { accountOf } from '../../../machines/round/state.ts';
import { DEFAULT_PROVIDER } from '../../base/limits.ts';
import type { AccountView } from '../../contract/views/engine.ts';
import { providerNames } from '../../providers/index.ts';
import { hasRoundsAt, isPaused, readAccount, slotsTaken } from '../../store/accounts.ts';
import type { Store } from '../../store/connection.ts';
import { readMachines } from '../../store/machines.ts';
import { holdOn } from './holds.ts';

type Account = Pick<AccountView, 'account' | 'profile' | 'provider'>;

export const accountAt = (profile: string, provider: string): Account => ({
  account: accountOf({ request: { profile, provider } }),
  profile,
  provider,
});

export async function allAccounts(store: Store): Promise<Account[]> {
  const profiles = (await readMachines(store)).flatMap((machine) => machine.profiles);
  return profiles.flatMap(({ name }) => providerNames().map((provider) => accountAt(name, provider)));
}

export async function viewAccount(store: Store, names: Account): Promise<AccountView> {
  const state = await readAccount(store, names.account);
  const { queued, paused, machine } = state;
  const running = slotsTaken(state);
  const budgets = state.budgets.map(({ period, used, limit }) => ({ period, used, limit }));
  return { ...names, running, slots: machine?.limits.slots ?? 0, queued, paused, budgets, hold: holdOn(state) };
}

/** The views of the accounts that are in use. Listing every profile at every site would crowd them out. */
export async function viewAccountsInUse(store: Store, accounts: Account[]): Promise<AccountView[]> {
  const isPausedAlone = async ({ account: name, profile }: Account): Promise<boolean> =>
    (await isPaused(store, name)) && !(await isPaused(store, accountAt(profile, DEFAULT_PROVIDER).account));
  const view = async (one: Account): Promise<AccountView[]> =>
    one.provider === DEFAULT_PROVIDER || (await hasRoundsAt(store, one.provider)) || (await isPausedAlone(one))
      ? [await viewAccount(store, one)]
      : [];
  return (await Promise.all(accounts.map(view))).flat();
}
