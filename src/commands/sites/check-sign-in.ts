import { iso } from '../../base/time.ts';
import { SurfError } from '../../base/errors.ts';
import type { PageSnapshot } from '../../browser/injected/chat/types.ts';
import { withSession } from '../../browser/links/isolated-world.ts';
import { signInStates, type SignIn } from '../../contract/views/engine.ts';
import { onlyProfile } from '../../engine/profile-choice.ts';
import type { Handler } from '../../engine/services.ts';
import { accountAt } from '../../engine/sites/accounts.ts';
import { pollPage, withBackgroundTab, type SiteVisit } from '../../engine/sites/background-tab.ts';
import { pageCheck } from '../../engine/sites/selector-checks.ts';
import type { OpenTab } from '../../engine/tabs/open-tabs.ts';
import { providerNamed } from '../../providers/index.ts';
import { storeTime } from '../../store/connection.ts';
import { signInWrite } from '../../store/sign-ins.ts';

/** Whether the site itself says that nobody is signed in. A lapsed login's page looks like a good one's. */
async function saysNoUser({ call, provider }: SiteVisit, { link: { cdp }, targetId }: OpenTab): Promise<boolean> {
  if (!provider.inPage.signedInAs) return false;
  const expression = `(${String(provider.inPage.signedInAs)})(null)`;
  return withSession(cdp, targetId, async (sessionId) => {
    const send = cdp.sender(sessionId, call.settings.pageSeconds * 1000);
    const { result } = await send('Runtime.evaluate', { expression, returnByValue: true, awaitPromise: true });
    return result.value === false;
  });
}

async function stateOf(visit: SiteVisit, tab: OpenTab, look: PageSnapshot): Promise<SignIn['state']> {
  const { provider } = visit;
  if (provider.isLoginPage(new URL(look.url))) return 'signed_out';
  const noticed = signInStates.find((state) => state === look.notice?.code);
  if (noticed) return noticed;
  const { ok, detail } = pageCheck(provider, look);
  if (ok && look.hasComposer) return (await saysNoUser(visit, tab)) ? 'signed_out' : 'signed_in';
  const message = `${provider.title}'s page does not show whether you are signed in.${ok ? '' : ` ${detail}`}`;
  throw new SurfError('page_error', message, { hint: `Look at it: surf login ${provider.name}` });
}

export const checkSignIn: Handler<'check-sign-in'> = async ({ provider: name, profile: named }, call) => {
  const provider = providerNamed(name);
  const visit = { call, provider, profile: await onlyProfile(call, named) };
  const state = await withBackgroundTab(visit, provider.newChatUrl, 'none', async (script, tab) => {
    const isSettled = (look: PageSnapshot): boolean => look.hasComposer || !pageCheck(provider, look).ok;
    return stateOf(visit, tab, await pollPage(call, 1, () => script('look'), isSettled));
  });
  const at = await storeTime(call.store);
  const [command, ...args] = signInWrite(accountAt(visit.profile, name).account, state, at);
  await call.store.call(command, args);
  return { state, at: iso(at) };
};
