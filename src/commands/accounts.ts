import { accountOf } from '../../machines/round/state.ts';
import { providerNames } from '../contract/limits.ts';
import { assertProvider } from '../contract/prompt.ts';
import { findDisplay } from '../home/programs.ts';
import { providerNamed } from '../providers/index.ts';
import { readAccount, setPaused } from '../store/accounts.ts';
import type { Handler } from './context.ts';
import { holdOn } from './view.ts';

export const account: Handler<'account'> = async ({ action, provider: only }, { store, machine: profile }) => {
  if (only !== undefined) assertProvider(only);
  const accounts = (only ? [only] : providerNames).map(async (provider) => {
    const name = accountOf({ request: { profile, provider } });
    if (action !== 'list') await setPaused(store, name, action === 'pause');
    const state = await readAccount(store, name);
    return { account: name, profile, provider, running: state.running, queued: state.queued, hold: holdOn(state) };
  });
  return { accounts: await Promise.all(accounts) };
};

/** The one command that takes focus, since that is what it is asked to do. It shows the parked tab if there is one. */
export const login: Handler<'login'> = async ({ provider }, { store, machine: profile, hub, settings, warn }) => {
  const url = providerNamed(provider).newChatUrl;
  const { holders } = await readAccount(store, accountOf({ request: { profile, provider } }));
  await hub.show(holders.find(({ step }) => step === 'needsHuman')?.tabId ?? null, url);
  if (!settings.cdpUrl && findDisplay() !== 'screen') {
    warn(
      'The engine has no display, so the window cannot be seen. Run `surf down --browser`, then this command from a desktop or over `ssh -X`.',
    );
  }
  return { provider, url };
};
