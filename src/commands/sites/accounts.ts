import { assertMayVisit } from '../../engine/access.ts';
import { endSignIn, showWithoutPipe } from '../../engine/browsers/sign-in.ts';
import { accountAt, allAccounts, viewAccount, viewAccountsInUse } from '../../engine/sites/accounts.ts';
import { findDisplay } from '../../home/programs.ts';
import { providerNamed, providerNames } from '../../providers/index.ts';
import { readAccount, setPaused, noteLogin } from '../../store/accounts.ts';
import { registerSignInTab } from '../../store/tabs.ts';
import type { Handler } from '../../engine/services.ts';
import { assertKnown, ownProfile } from '../../engine/profile-choice.ts';

const NO_TAB = 0;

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

/**
 * Shows a site for signing in. On a screen the page has no debugger on it, where the link allows: a parked round's
 * checks attach to its tab, so the person gets another. A human check must be passed in the round's own tab.
 */
const login: Handler<'login'> = async ({ provider, profile: named, done }, call) => {
  const { store, hub, settings } = call;
  const url = providerNamed(provider).newChatUrl;
  await assertMayVisit(call, url);
  const profile = await ownProfile(call, named ?? settings.profile ?? undefined);
  const browser = hub.browserOf(profile);
  const { kind } = browser.profile;
  const visible = kind !== 'managed' || findDisplay() === 'screen';
  const shown = { provider, profile, url, visible };
  const { account: name } = accountAt(profile, provider);
  // Somebody else may be about to sign in. The next round finds out who.
  await noteLogin(store, name, null);
  if (done) {
    await endSignIn(browser);
    return { ...shown, tab_id: NO_TAB, window: 'closed' };
  }
  if (kind === 'managed' && visible && (await showWithoutPipe(call, browser, url)))
    return { ...shown, tab_id: NO_TAB, window: 'unlinked' };

  const { holders } = await readAccount(store, name);
  const parked = holders.find(({ step, holdsTab }) => step === 'needsHuman' && holdsTab);
  const needsOwnTab = visible && kind !== 'cdp' && parked?.problem?.code === 'signed_out';
  const tabId = (needsOwnTab ? null : parked?.tabId) ?? (await registerSignInTab(store, profile, provider, visible));
  await hub.operator.openAt(tabId, url);
  return { ...shown, tab_id: tabId, window: 'linked' };
};

export const accountHandlers = { account, login };
