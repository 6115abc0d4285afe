import { CdpError } from '../../browser/links/cdp-client.ts';
import { SurfError } from '../../base/errors.ts';
import type { TargetInput } from '../../contract/tabs/fields.ts';
import { providerAt } from '../../providers/index.ts';
import { redactUrl } from '../../base/secrets/redact.ts';
import { bindings, bindingTo, DEFAULT_SESSION, urlWithoutQuery, type Binding } from '../../store/sessions.ts';
import { borrowerOf } from '../../store/tabs.ts';
import { assertMayVisit } from '../access.ts';
import type { Call } from '../services.ts';
import * as open from './open-tabs.ts';
import { Lanes } from '../../base/lanes.ts';

export type Target = Pick<open.OpenTab, 'id' | 'targetId' | 'profile' | 'link' | 'owner' | 'url' | 'title'>;

const MAX_LISTED = 4;
const MAX_KNOWN = 500;
/** Tabs that have been found by id, so that the next command need not list them all. */
const known = new Map<number, Target>();
/** A lock for each session, so that two first commands do not each open a tab. */
export const sessionLanes = new Lanes();

/** The tab as it is now, or undefined if it has gone. */
export async function refreshTab<Tab extends Pick<Target, 'link' | 'targetId'>>(tab: Tab) {
  const { link, targetId } = tab;
  try {
    const { url, title } = (await link.cdp.call('Target.getTargetInfo', { targetId })).targetInfo;
    return { ...tab, url, title };
  } catch (error) {
    if (error instanceof CdpError) return undefined;
    throw error;
  }
}

async function byId(call: Call, id: number, profile: string | undefined): Promise<Target> {
  const last = known.get(id);
  const tab = last && (profile ?? last.profile) === last.profile && (await refreshTab(last));
  if (tab) return tab;
  const found = open.requireTab(await open.allOpenTabs(call, profile), id);
  if (known.size >= MAX_KNOWN) known.clear();
  if (!found.owner && profile === undefined) known.set(id, found);
  return found;
}

/** A binding's tab, if it is open. A browser that is not running has no tabs, and is not started to find that out. */
export async function boundTab({ hub }: Call, { profile, targetId, tabId }: Binding): Promise<Target | undefined> {
  const browser = hub.browserOf(profile);
  return browser.isRunning
    ? refreshTab({ id: tabId, targetId, profile, link: await browser.link(), owner: null })
    : undefined;
}

async function byMatch(call: Call, match: string, profile: string | undefined): Promise<Target> {
  const id = /^id:(\d{1,15})$/.exec(match)?.[1];
  if (id) return byId(call, Number(id), profile);
  const named = await bindings(call, 'tab-names').get(match);
  const found = named ? [await boundTab(call, named)] : open.tabsMatching(await open.openTabs(call, profile), match);
  const tabs = found.filter((tab) => tab !== undefined);
  // A list may hide a tab's address, and the caller's right to the tab is judged by the true one.
  if (tabs.length === 1) return named ? tabs[0]! : byId(call, tabs[0]!.id, tabs[0]!.profile);
  if (tabs.length === 0)
    throw new SurfError(
      'tab_gone',
      named ? `The tab named ${match} has been closed.` : `No open tab matches "${match}".`,
    );
  const shown = tabs
    .slice(0, MAX_LISTED)
    .map(({ id, url, title }) => `id:${id} ${URL.parse(url)?.host ?? ''} "${redactUrl(title)}"`);
  const more = tabs.length > MAX_LISTED ? `, +${tabs.length - MAX_LISTED} more` : '';
  throw new SurfError('ambiguous_tab', `${tabs.length} tabs match "${match}": ${shown.join(', ')}${more}.`, {
    hint: 'Give a longer match, or name one with --tab-id.',
    details: { tab_ids: tabs.map(({ id }) => id) },
  });
}

async function frontOf(call: Call, windowId: number | undefined, profile: string | undefined): Promise<Target> {
  const { activeTabId, activeTabs } = await open.readFocus(call, profile);
  const inWindow = activeTabs.filter((tab) => tab.windowId === windowId);
  if (windowId !== undefined && inWindow.length === 0)
    throw new SurfError('tab_gone', `Window ${windowId} is not open.`, { hint: 'See: surf window.list' });
  const id = windowId === undefined ? activeTabId : inWindow.find(({ active }) => active)?.id;
  if (id) return byId(call, id, profile);
  throw new SurfError('ambiguous_tab', 'The browser does not say which tab is in front.', {
    hint: 'Name one with --tab-id. See: surf tab.list',
  });
}

export function assertWebPage({ id, url }: Target): void {
  if (!/^(chrome|edge|brave|chrome-extension|devtools):/.test(url)) return;
  throw new SurfError('tab_foreign', `Tab ${id} shows one of the browser's own pages, which cannot be driven.`, {
    hint: 'Open a page with `surf go URL`, or name a tab from `surf tab.list`.',
  });
}

function sessionGone(name: string, { tabId }: Binding): SurfError {
  const whose = name === DEFAULT_SESSION ? `The current tab, ${tabId},` : `Tab ${tabId} of the session ${name}`;
  const other = name === DEFAULT_SESSION ? 'Choose another with `surf tab.switch ID` or `surf tab.new URL`. ' : '';
  return new SurfError('tab_gone', `${whose} has been closed.`, {
    hint: `${other}Recovery: surf session.reopen ${name}`,
    details: { tab_id: tabId, session: name },
  });
}

export const unknownSession = (name: string): SurfError =>
  new SurfError('unknown_session', `There is no session ${name}.`, { hint: `Start it: surf session.ensure ${name}` });

async function bySession(call: Call, name: string, profile: string | undefined, opens: boolean): Promise<Target> {
  const sessions = bindings(call, 'sessions');
  const bound = await sessions.get(name);
  if (bound && profile !== undefined && bound.profile !== profile)
    throw new SurfError('tab_mismatch', `The session ${name} is in the profile ${bound.profile}.`, {
      hint: 'Name another with --session, or a tab with --tab-id.',
    });
  const tab = bound && (await boundTab(call, bound));
  if (tab && urlWithoutQuery(tab.url) !== bound.place)
    void sessions.set(name, { ...bound, place: urlWithoutQuery(tab.url) });
  if (tab) return tab;
  const isOutlived = bound && bound.run !== call.hub.browserOf(bound.profile).connected?.run;
  if (bound && !(opens && isOutlived && name === DEFAULT_SESSION)) throw sessionGone(name, bound);
  if (!opens && name !== DEFAULT_SESSION) throw unknownSession(name);
  const first = opens ? await open.openNewTab(call, profile) : await frontOf(call, undefined, profile);
  assertWebPage(first);
  if (!first.owner) await sessions.set(name, bindingTo(first, opens));
  return first;
}

/** The one tab that the flags mean, whatever it shows. With `opens`, a session that has none gets a new one. */
export async function findTarget(call: Call, input: TargetInput, opens = false): Promise<Target> {
  const tab = await targetNamedBy(call, input, opens);
  await assertMayVisit(call, tab.url);
  return tab;
}

/** As `findTarget`, but also a tab that the caller may not visit. */
export function targetNamedBy(call: Call, input: TargetInput, opens = false): Promise<Target> {
  const { tab_id, tab, session, window_id, profile } = input;
  if ([tab_id, tab, session, window_id].filter((way) => way !== undefined).length > 1)
    throw new SurfError('bad_usage', 'Give only one of --tab-id, --tab, --session and --window-id.');
  if (tab_id !== undefined) return byId(call, tab_id, profile);
  if (tab !== undefined) return byMatch(call, tab, profile);
  if (window_id !== undefined) return frontOf(call, window_id, profile);
  const name = session ?? call.caller.session ?? DEFAULT_SESSION;
  return sessionLanes.run(name, 'find', call.signal, () => bySession(call, name, profile, opens));
}

export function assertExpected(tab: Target, { expect_url, expect_title }: TargetInput): void {
  open.assertAsExpected(tab, providerAt(tab.url), { expect_url, expect_title });
}

/** The one tab that the flags mean, if it shows what they expect. */
export async function resolveTab(call: Call, input: TargetInput): Promise<Target> {
  const tab = await findTarget(call, input);
  assertExpected(tab, input);
  return tab;
}

export async function assertNoRound({ store }: Call, { id, owner, targetId }: Target): Promise<void> {
  const round = owner ?? (await borrowerOf(store, targetId));
  if (round) throw open.tabBusy(id, round);
}
