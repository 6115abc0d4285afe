import { focusIn } from '../../browser/hub/live-tabs.ts';
import { probe } from '../../browser/hub/probe.ts';
import { SurfError } from '../../base/errors.ts';
import { redactUrl } from '../../base/secrets/redact.ts';
import type { TabView } from '../../contract/tabs/site-tabs.ts';
import { providerNamed } from '../../providers/index.ts';
import { bindings } from '../../store/sessions.ts';
import type { Call, Handler } from '../../engine/services.ts';
import * as open from '../../engine/tabs/open-tabs.ts';
import { chooseTab, providerOfTab } from '../../engine/tabs/choose.ts';
import { addressOf } from '../../engine/tabs/url.ts';
import { bindingTo, CURRENT } from '../../engine/tabs/binding.ts';

const describeAll = (call: Call, tabs: open.OpenTab[]): Promise<TabView[]> =>
  Promise.all(tabs.map((tab) => open.describeTab(call, tab)));

async function idleTab(call: Call, id: number, profile: string | undefined): Promise<open.OpenTab> {
  const tab = open.requireTab(await open.openTabs(call, profile), id);
  const { round } = await open.describeTab(call, tab);
  if (round) throw open.busy(id, round);
  return tab;
}

export const listTabs: Handler<'tab.list'> = async ({ match = '', profile }, call) => {
  const tabs = await describeAll(call, open.tabsMatching(await open.openTabs(call, profile), match));
  return tabs.toSorted((one, other) => one.windowId - other.windowId || one.id - other.id);
};

export const newTab: Handler<'tab.new'> = async ({ url, window, profile }, call) => {
  const address = addressOf(url);
  const tab = await open.openNewTab(call, await open.onlyProfile(call, profile), address, window);
  if (call.session === undefined) await bindings(call, 'sessions').set(CURRENT, bindingTo(tab, true));
  return { ...(await open.describeTab(call, tab)), tab_id: tab.id };
};

export const checkTab: Handler<'tab.check'> = async ({ provider, ...choice }, call) => {
  const chosen = await chooseTab(call, provider ? providerNamed(provider) : await providerOfTab(call, choice), choice);
  if (chosen) return open.describeTab(call, chosen.tab);
  throw new SurfError('bad_usage', 'Name a tab or a project.', { hint: 'See: surf tab.list' });
};

export const probeTab: Handler<'tab.probe'> = async ({ tab_id, click, profile }, call) => {
  const { link, targetId } = await idleTab(call, tab_id, profile);
  return probe(link, targetId, click, call.settings.pageSeconds * 1000);
};

export const focusState: Handler<'focus.state'> = async ({ profile: named }, call) => {
  const profile = await open.onlyProfile(call, named);
  const [tabs, focus] = await Promise.all([
    open.openTabs(call, profile),
    call.hub.browserOf(profile).link().then(focusIn),
  ]);
  const fronts = tabs.filter(({ active }) => active !== false);
  const front = fronts.find(({ windowId }) => windowId === focus.windowId);
  return {
    focusedWindowId: focus.windowId,
    activeTabId: front?.active ? front.id : null,
    activeTabUrl: front ? redactUrl(front.url) : null,
    activeTabs: await describeAll(call, fronts),
  };
};
