import { accountAt, allAccounts, viewAccount, viewAccountsInUse } from '../../engine/sites/accounts.ts';
import { findDisplay } from '../../home/programs.ts';
import { providerNamed, providerNames } from '../../providers/index.ts';
import { readAccount, setPaused, noteLogin } from '../../store/accounts.ts';
import { registerSignInTab } from '../../store/tabs.ts';
import type { Handler } from '../../engine/services.ts';
import { assertKnown, ownProfile } from '../../engine/profile-choice.ts';

const account: Handler<'account'> = async ({ action, provider, profile }, call) => {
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
  const shown = action === 'list' && known.length === 0 ? [] : chosen;
  return {
    accounts: await (provider
      ? Promise.all(shown.map((one) => viewAccount(store, one)))
      : viewAccountsInUse(store, shown)),
  };
};

/** Brings a sign-in tab to the front: the tab of a parked round if there is one, else the account's own. */
const login: Handler<'login'> = async ({ provider, profile: named }, call) => {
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
  await hub.operator.openAt(tabId, url);
  return { provider, profile, url, tab_id: tabId, visible };
};

export const accountHandlers = { account, login };
