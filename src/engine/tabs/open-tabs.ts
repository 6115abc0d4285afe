import { focusIn, liveTabs, openInBackground, type LiveTab } from '../../browser/hub/live-tabs.ts';
import type { Link } from '../../browser/links/link.ts';
import { SurfError } from '../../base/errors.ts';
import { redactUrl } from '../../base/secrets/redact.ts';
import type { OutputOf } from '../../contract/index.ts';
import type { TabChoice } from '../../contract/tabs/fields.ts';
import type { TabView } from '../../contract/tabs/views.ts';
import { policiesOf } from '../../home/access/index.ts';
import { isSamePlace } from '../../providers/place.ts';
import type { Provider } from '../../providers/provider.ts';
import { borrowerOf, ownTargets } from '../../store/tabs.ts';
import { askerIn, assertMayVisit, asVisible } from '../access.ts';
import type { Call } from '../services.ts';
import { onlyProfile, profilesToSearch } from '../profile-choice.ts';

export interface OpenTab extends LiveTab {
  profile: string;
  link: Link;
  /** The browser's id for the tab. In a round's own tab it differs from `id`, which is the one that the round knows. */
  browserId: number;
  /** The round that the tab was opened for, and will be closed with. */
  owner: string | null;
}

async function tabsIn({ hub, store }: Call, profile: string): Promise<OpenTab[]> {
  const link = await hub.browserOf(profile).link();
  const [tabs, own] = await Promise.all([liveTabs(link), ownTargets(store, profile)]);
  const listed = tabs.filter(({ targetId, active }) => active || !hub.warmTargets.has(targetId));
  return listed.map((tab) => {
    const entry = own.get(tab.targetId);
    return { ...tab, id: entry?.tabId ?? tab.id, browserId: tab.id, profile, link, owner: entry?.roundId ?? null };
  });
}

/** The open tabs with their true addresses, for code that goes on to check the one that it picks. */
export async function allOpenTabs(call: Call, profile: string | undefined): Promise<OpenTab[]> {
  return (await Promise.all((await profilesToSearch(call, profile)).map((name) => tabsIn(call, name)))).flat();
}

/** The open tabs, as the caller may see them. */
export async function openTabs(call: Call, profile: string | undefined): Promise<OpenTab[]> {
  return Promise.all((await allOpenTabs(call, profile)).map((tab) => asVisible(call, tab)));
}

/** Opens a chat site's tab in the background, in the profile that is named or else the only one. It gets no guard. */
export async function openSiteTab(
  call: Call,
  named: string | undefined,
  url = 'about:blank',
  inWindow = false,
  more = {},
): Promise<OpenTab> {
  await assertMayVisit(call, url);
  const profile = await onlyProfile(call, named);
  const link = await call.hub.browserOf(profile).link();
  const tab = await openInBackground(link, url, inWindow, more);
  return { ...tab, browserId: tab.id, profile, link, owner: null };
}

/** Opens any page in the background. Under a policy the tab starts blank, so that it is guarded before it loads. */
export const openNewTab: typeof openSiteTab = async (call, named, url = 'about:blank', ...rest) => {
  const policies = await policiesOf(askerIn(call));
  if (policies.length === 0 || url === 'about:blank') return openSiteTab(call, named, url, ...rest);
  await assertMayVisit(call, url);
  const tab = await openSiteTab(call, named, 'about:blank', ...rest);
  await (await import('./under-policy.ts')).loadGuarded(call, tab, policies, url);
  return { ...tab, url };
};

export async function describeTab({ store }: Call, tab: OpenTab): Promise<TabView> {
  const { id, title, url, active, windowId, profile, owner, targetId } = tab;
  // A page with no title has its address for one.
  const shown = { title: redactUrl(title), url: redactUrl(url) };
  return { id, ...shown, active, windowId, targetId, profile, round: owner ?? (await borrowerOf(store, targetId)) };
}

export function tabWithId(tabs: OpenTab[], id: number): OpenTab | undefined {
  const [tab, other] = tabs.filter((one) => one.id === id || one.browserId === id);
  if (!tab || !other) return tab;
  throw new SurfError('ambiguous_tab', `There is a tab ${id} in both ${tab.profile} and ${other.profile}.`, {
    hint: 'Name one with --profile.',
  });
}

export function tabsMatching(tabs: OpenTab[], match: string): OpenTab[] {
  const shows = ({ url, title }: OpenTab): boolean => `${url}\n${title}`.toLowerCase().includes(match.toLowerCase());
  return tabs.filter((tab) => [`id:${tab.id}`, tab.targetId].includes(match) || shows(tab));
}

export function requireTab(tabs: OpenTab[], id: number): OpenTab {
  const tab = tabWithId(tabs, id);
  if (!tab) throw new SurfError('tab_gone', `Tab ${id} is not open.`, { details: { tab_id: id } });
  return tab;
}

export function tabAt(tabs: OpenTab[], provider: Provider, url: string): OpenTab {
  const there = tabs.filter((tab) => !tab.owner && isSamePlace(provider, url, tab.url));
  if (there.length === 0) throw new SurfError('tab_gone', `No open tab is at ${url}.`);
  if (there.length === 1) return there[0]!;
  const ids = there.map(({ id }) => id);
  throw new SurfError('ambiguous_url', `${ids.length} tabs are at ${url}: ${ids.join(', ')}.`, {
    details: { tab_ids: ids },
  });
}

export function assertAsExpected(
  { id, url, title }: Pick<OpenTab, 'id' | 'url' | 'title'>,
  provider: Provider,
  { tab_url, expect_url, expect_title }: Partial<TabChoice>,
): void {
  const details = { tab_id: id, url: redactUrl(url), title: redactUrl(title) };
  const missed = [expect_url, tab_url].find((place) => place !== undefined && !isSamePlace(provider, place, url));
  if (missed) throw new SurfError('url_mismatch', `Tab ${id} is at ${details.url}, not at ${missed}.`, { details });
  const folded = (text: string): string => text.normalize().toLowerCase();
  if (expect_title !== undefined && !folded(title).includes(folded(expect_title)))
    throw new SurfError('tab_mismatch', `Tab ${id} is titled "${details.title}", without "${expect_title}".`, {
      details,
    });
}

export function tabBusy(tabId: number, round: string): SurfError {
  return new SurfError('tab_busy', `Round ${round} has tab ${tabId}.`, { details: { id: round, tab_id: tabId } });
}

export const describeTabs = (call: Call, tabs: OpenTab[]): Promise<TabView[]> =>
  Promise.all(tabs.map((tab) => describeTab(call, tab)));

export async function readFocus(call: Call, named: string | undefined): Promise<OutputOf<'focus.state'>> {
  const profile = await onlyProfile(call, named);
  const [tabs, focus] = await Promise.all([openTabs(call, profile), call.hub.browserOf(profile).link().then(focusIn)]);
  const fronts = tabs.filter(({ active }) => active !== false);
  const front = fronts.find(({ windowId }) => windowId === focus.windowId);
  return {
    focusedWindowId: focus.windowId,
    activeTabId: front?.active ? front.id : null,
    activeTabUrl: front ? redactUrl(front.url) : null,
    activeTabs: await describeTabs(call, fronts),
  };
}
