import { closeTarget } from '../../browser/links/link.ts';
import { messageOf, misuse, SurfError } from '../../base/errors.ts';
import { poll } from '../../base/poll.ts';
import type { WindowView } from '../../contract/tabs/windows.ts';
import { onlyProfile } from '../../engine/profile-choice.ts';
import { bindings, bindingTo, DEFAULT_SESSION } from '../../store/sessions.ts';
import type { Call, Handlers } from '../../engine/services.ts';
import * as open from '../../engine/tabs/open-tabs.ts';
import { addressOf } from '../../engine/tabs/url.ts';
import { refreshTab, assertNoRound, resolveTab, type Target } from '../../engine/tabs/resolve.ts';

/** How long to wait for a closed tab to go: it is still listed for a moment, and for longer if it has hung. */
const CLOSE_MS = 3000;
const POLL_MS = 10;

export async function closeTab(call: Call, tab: Target): Promise<void> {
  if (!(await closeTarget(tab.link, tab.targetId)))
    throw new SurfError('tab_unavailable', `The browser did not close tab ${tab.id}: it has been taken back.`);
  await poll(async () => !(await refreshTab(tab)), { timeoutMs: CLOSE_MS, intervalMs: POLL_MS });
  const sessions = bindings(call, 'sessions');
  const current = await sessions.get(DEFAULT_SESSION);
  // The binding is made to look as after a browser's exit, so the next `go` opens a tab and never uses the person's.
  if (current?.targetId === tab.targetId) await sessions.set(DEFAULT_SESSION, { ...current, run: '' });
}

export async function tabsOfWindow(call: Call, id: number, profile: string | undefined): Promise<open.OpenTab[]> {
  const tabs = (await open.openTabs(call, profile)).filter(({ windowId }) => windowId === id);
  if (tabs.length === 0)
    throw new SurfError('tab_gone', `Window ${id} is not open.`, { hint: 'See: surf window.list' });
  if (tabs.every((tab) => tab.profile === tabs[0]!.profile)) return tabs;
  throw new SurfError('ambiguous_profile', `Several profiles have a window ${id}.`);
}

async function viewWindow(call: Call, tabs: open.OpenTab[]): Promise<WindowView> {
  const { link, targetId, profile } = tabs[0]!;
  const { windowId, bounds } = await link.cdp.call('Browser.getWindowForTarget', { targetId });
  const { windowState, left, top, width, height } = bounds as Required<typeof bounds>;
  const views = await open.describeTabs(call, tabs);
  return { id: windowId, state: windowState, left, top, width, height, profile, tabs: views };
}

async function incognitoIn({ hub }: Call, profile: string): Promise<object> {
  const link = await hub.browserOf(profile).link();
  return 'ask' in link ? { incognito: true } : link.cdp.call('Target.createBrowserContext');
}

export const windowHandlers = {
  async 'window.list'({ profile }, call) {
    const tabs = await open.openTabs(call, profile);
    const windowKeyOf = (tab: open.OpenTab): string => `${tab.profile} ${tab.windowId}`;
    const windowKeys = [...new Set(tabs.map(windowKeyOf))].toSorted();
    const windows = windowKeys.map((key) => tabs.filter((tab) => windowKeyOf(tab) === key));
    return { windows: await Promise.all(windows.map((itsTabs) => viewWindow(call, itsTabs))) };
  },

  async 'window.new'({ url, incognito, profile: named }, call) {
    const [address, profile] = [addressOf(url), await onlyProfile(call, named)];
    const more = incognito ? await incognitoIn(call, profile) : {};
    const tab = await open.openNewTab(call, profile, address, true, more).catch((error: unknown) => {
      if (!messageOf(error).startsWith('Incognito')) throw error;
      throw new SurfError('extension_required', 'The extension is not allowed in Incognito.', {
        hint: "Turn on Allow in Incognito, in surf's details at chrome://extensions.",
      });
    });
    if (call.caller.session === undefined) await bindings(call, 'sessions').set(DEFAULT_SESSION, bindingTo(tab, true));
    return { id: tab.windowId, tab_id: tab.id };
  },

  async 'window.focus'({ id, profile }, call) {
    const tabs = await tabsOfWindow(call, id, profile);
    const { link, targetId } = tabs.find(({ active }) => active !== false) ?? tabs[0]!;
    await link.cdp.call('Target.activateTarget', { targetId });
    return { id };
  },

  async 'window.close'({ id, profile }, call) {
    const tabs = await tabsOfWindow(call, id, profile);
    for (const tab of tabs) await assertNoRound(call, tab);
    await Promise.all(tabs.map((tab) => closeTab(call, tab)));
    return { id };
  },

  async 'window.resize'(input, call) {
    const { width, height, state } = input;
    const hasSize = width !== undefined || height !== undefined;
    if (hasSize ? state && state !== 'normal' : !state) throw misuse('window.resize', 'Give a size or a --state.');
    const named = input.id ?? input.window_id;
    const { link, targetId, profile } =
      named === undefined ? await resolveTab(call, input) : (await tabsOfWindow(call, named, input.profile))[0]!;
    const { windowId, bounds } = await link.cdp.call('Browser.getWindowForTarget', { targetId });
    const set = (wanted: object): Promise<unknown> =>
      link.cdp.call('Browser.setWindowBounds', { windowId, bounds: wanted });
    // A window goes from one state to another, or to a size, only by way of the normal one.
    if (bounds.windowState !== 'normal') await set({ windowState: 'normal' });
    await set(hasSize ? { width, height } : { windowState: state });
    return viewWindow(call, await tabsOfWindow(call, windowId, profile));
  },
} satisfies Handlers;
