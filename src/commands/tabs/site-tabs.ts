import { probe } from '../../browser/hub/read-page.ts';
import { SurfError } from '../../base/errors.ts';
import { assertMayVisit } from '../../engine/access.ts';
import { providerNamed } from '../../providers/index.ts';
import { bindings, bindingTo, DEFAULT_SESSION } from '../../store/sessions.ts';
import type { Handler } from '../../engine/services.ts';
import * as open from '../../engine/tabs/open-tabs.ts';
import { chooseTab, providerOfTab } from '../../engine/tabs/choose.ts';
import { addressOf } from '../../engine/tabs/url.ts';
import { assertNoRound } from '../../engine/tabs/resolve.ts';

const listTabs: Handler<'tab.list'> = async ({ match = '', profile, with_kde }, call) => {
  if (with_kde) throw new SurfError('bad_usage', '--with-kde is for the command line.', { hint: 'Use: kde.spaces' });
  const tabs = await open.describeTabs(call, open.tabsMatching(await open.openTabs(call, profile), match));
  return tabs.toSorted((one, other) => one.windowId - other.windowId || one.id - other.id);
};

const newTab: Handler<'tab.new'> = async ({ url, window, profile }, call) => {
  const tab = await open.openNewTab(call, profile, addressOf(url), window);
  if (call.caller.session === undefined) await bindings(call, 'sessions').set(DEFAULT_SESSION, bindingTo(tab, true));
  return { ...(await open.describeTab(call, tab)), tab_id: tab.id };
};

const checkTab: Handler<'tab.check'> = async ({ provider, ...choice }, call) => {
  const chosen = await chooseTab(call, provider ? providerNamed(provider) : await providerOfTab(call, choice), choice);
  if (chosen) return open.describeTab(call, chosen.tab);
  throw new SurfError('bad_usage', 'Name a tab or a project.', { hint: 'See: surf tab.list' });
};

const probeTab: Handler<'tab.probe'> = async ({ tab_id, click, profile }, call) => {
  const tab = open.requireTab(await open.openTabs(call, profile), tab_id);
  await assertMayVisit(call, tab.url);
  await assertNoRound(call, tab);
  return probe(tab.link, tab.targetId, click, call.settings.pageSeconds * 1000);
};

const focusState: Handler<'focus.state'> = ({ profile }, call) => open.readFocus(call, profile);

export const siteTabHandlers = {
  'tab.list': listTabs,
  'tab.new': newTab,
  'tab.check': checkTab,
  'tab.probe': probeTab,
  'focus.state': focusState,
};
