import { accountOf } from '../../../machines/round/state.ts';
import { DEFAULT_PROVIDER } from '../../base/limits.ts';
import type { AccountView } from '../../contract/rounds/views.ts';
import { findDisplay } from '../../home/programs.ts';
import { providerNamed, providerNames } from '../../providers/index.ts';
import { hasRoundsAt, isPaused, readAccount, setPaused, slotsTaken } from '../../store/accounts.ts';
import type { Store } from '../../store/connection.ts';
import { readMachines } from '../../store/machines.ts';
import { noteLogin } from '../../store/same-login.ts';
import { registerSignInTab } from '../../store/tabs.ts';
import type { Handler } from '../../engine/services.ts';
import { holdOn } from '../../engine/sites/holds.ts';
import { assertKnown, ownProfile } from '../../engine/rounds/profile-choice.ts';

type Account = Pick<AccountView, 'account' | 'profile' | 'provider'>;

const accountAt = (profile: string, provider: string): Account => ({
  account: accountOf({ request: { profile, provider } }),
  profile,
  provider,
});

async function allAccounts(store: Store): Promise<Account[]> {
  const profiles = (await readMachines(store)).flatMap((machine) => machine.profiles);
  return profiles.flatMap(({ name }) => providerNames().map((provider) => accountAt(name, provider)));
}

async function viewAccount(store: Store, names: Account): Promise<AccountView> {
  const state = await readAccount(store, names.account);
  const { queued, paused, machine } = state;
  const running = slotsTaken(state);
  const budgets = state.budgets.map(({ period, used, limit }) => ({ period, used, limit }));
  return { ...names, running, slots: machine?.limits.slots ?? 0, queued, paused, budgets, hold: holdOn(state) };
}

/** Every profile could be signed in to every site. Those that are not in use would only crowd a list. */
async function viewThoseInUse(store: Store, accounts: Account[]): Promise<AccountView[]> {
  const isPausedAlone = async ({ account: name, profile }: Account): Promise<boolean> =>
    (await isPaused(store, name)) && !(await isPaused(store, accountAt(profile, DEFAULT_PROVIDER).account));
  const view = async (one: Account): Promise<AccountView[]> =>
    one.provider === DEFAULT_PROVIDER || (await hasRoundsAt(store, one.provider)) || (await isPausedAlone(one))
      ? [await viewAccount(store, one)]
      : [];
  return (await Promise.all(accounts.map(view))).flat();
}

export const viewAccounts = async (store: Store): Promise<AccountView[]> =>
  viewThoseInUse(store, await allAccounts(store));

export const account: Handler<'account'> = async ({ action, provider, profile }, call) => {
  const { store, machine } = call;
  if (provider !== undefined) providerNamed(provider);
  if (profile !== undefined) await assertKnown(call, [profile]);
  const known = await allAccounts(store);
  // A home that has yet to run a round can be paused beforehand.
  const all = known.length > 0 ? known : providerNames().map((name) => accountAt(machine, name));
  const chosen = all.filter(
    (one) => (provider ?? one.provider) === one.provider && (profile ?? one.profile) === one.profile,
  );
  if (action !== 'list') await Promise.all(chosen.map((one) => setPaused(store, one.account, action === 'pause')));
  const listed = action === 'list' && known.length === 0 ? [] : chosen;
  return {
    accounts: await (provider
      ? Promise.all(listed.map((one) => viewAccount(store, one)))
      : viewThoseInUse(store, listed)),
  };
};

/** Takes focus, since that is what it is asked to do. It shows the parked tab if there is one. */
export const login: Handler<'login'> = async ({ provider, profile: named }, call) => {
  const { store, hub, settings } = call;
  const url = providerNamed(provider).newChatUrl;
  const profile = await ownProfile(call, named ?? settings.profile ?? undefined);
  const visible = hub.browserOf(profile).profile.kind !== 'managed' || findDisplay() === 'screen';
  const { account: name } = accountAt(profile, provider);
  // Somebody else may be about to sign in. The next round finds out who.
  await noteLogin(store, name, null);
  const { holders } = await readAccount(store, name);
  const parked = holders.find(({ step, holdsTab }) => step === 'needsHuman' && holdsTab)?.tabId;
  const tabId = parked ?? (await registerSignInTab(store, profile, provider, visible));
  await hub.front.openAt(tabId, url);
  return { provider, profile, url, tab_id: tabId, visible };
};
