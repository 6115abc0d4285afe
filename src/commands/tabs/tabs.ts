import type { ExtensionLink } from '../../browser/links/extension/link.ts';
import type { Link } from '../../browser/links/link.ts';
import { SurfError } from '../../base/errors.ts';
import type { TargetInput } from '../../contract/tabs/fields.ts';
import type { TabBrief } from '../../contract/tabs/views.ts';
import { redactUrl } from '../../base/secrets/redact.ts';
import { assertMayVisit } from '../../engine/access.ts';
import { onlyProfile } from '../../engine/profile-choice.ts';
import { bindings, bindingTo, DEFAULT_SESSION } from '../../store/sessions.ts';
import type { Call, Handlers } from '../../engine/services.ts';
import * as open from '../../engine/tabs/open-tabs.ts';
import { assertExpected, assertNoRound, resolveTab, type Target } from '../../engine/tabs/resolve.ts';
import { viewBinding, viewBindings } from './sessions.ts';
import { closeTab, tabsOfWindow } from './windows.ts';

type Named = TargetInput & { id?: string };

const brief = ({ id, url, title }: Target): TabBrief => ({ tab_id: id, url: redactUrl(url), title: redactUrl(title) });

function tabNamed(call: Call, { id, ...flags }: Named): Promise<Target> {
  if (id === undefined) return resolveTab(call, flags);
  const { profile, expect_url, expect_title } = flags;
  return resolveTab(call, { profile, expect_url, expect_title, tab: /^\d{1,15}$/.test(id) ? `id:${id}` : id });
}

function extensionOf(link: Link): ExtensionLink {
  if ('ask' in link) return link as ExtensionLink;
  throw new SurfError('extension_required', "A debugging port has no way to group or move a browser's tabs.");
}

async function regroup(call: Call, input: Named, group: { title?: string; color?: string }): Promise<TabBrief> {
  const tab = await tabNamed(call, input);
  await assertNoRound(call, tab);
  await extensionOf(tab.link).ask('Surf.setGroup', { targetId: tab.targetId, ...group });
  return brief(tab);
}

async function toClose(call: Call, input: Named & { all: boolean }): Promise<open.OpenTab[]> {
  const { id, tab, tab_id, session, window_id, all, profile } = input;
  const match = id ?? tab;
  // The tab must be named: closing never falls back on the one that the person has in front.
  const isNamed =
    match ??
    tab_id ??
    session ??
    window_id ??
    call.caller.session ??
    (await bindings(call, 'sessions').get(DEFAULT_SESSION));
  if (all ? match === undefined : isNamed === undefined)
    throw new SurfError('bad_usage', 'Name the tab to close.', { hint: 'See: surf tab.list' });
  if (!all) {
    const one = await tabNamed(call, input);
    return [open.requireTab(await open.openTabs(call, one.profile), one.id)];
  }
  const tabs = open.tabsMatching(await open.openTabs(call, profile), match!);
  if (tabs.length === 0) throw new SurfError('tab_gone', `No open tab matches "${match}".`);
  for (const one of tabs) assertExpected(one, input);
  for (const one of tabs) await assertMayVisit(call, one.url);
  return tabs;
}

export const tabActionHandlers = {
  'tab.current': async (input, call) => brief(await tabNamed(call, input)),

  async 'tab.switch'(input, call) {
    const tab = await tabNamed(call, input);
    // A round's own tab is closed with that round, so no session may have it.
    if (tab.owner) throw open.tabBusy(tab.id, tab.owner);
    const [sessions, name] = [bindings(call, 'sessions'), input.session ?? call.caller.session ?? DEFAULT_SESSION];
    if ((await sessions.get(name))?.targetId !== tab.targetId) await sessions.set(name, bindingTo(tab, false));
    if (input.activate) await tab.link.cdp.call('Target.activateTarget', { targetId: tab.targetId });
    return brief(tab);
  },

  async 'tab.activate'(input, call) {
    const tab = await tabNamed(call, input);
    await tab.link.cdp.call('Target.activateTarget', { targetId: tab.targetId });
    return brief(tab);
  },

  async 'tab.close'(input, call) {
    const tabs = await toClose(call, input);
    for (const tab of tabs) await assertNoRound(call, tab);
    for (const tab of tabs) await closeTab(call, tab);
    return { ...(await open.describeTab(call, tabs[0]!)), closed: tabs.map(({ id }) => id) };
  },

  async 'tab.move'(input, call) {
    const tab = await tabNamed(call, input);
    await assertNoRound(call, tab);
    const extension = extensionOf(tab.link);
    await tabsOfWindow(call, input.to_window, tab.profile);
    await extension.ask('Surf.moveTab', { targetId: tab.targetId, windowId: input.to_window });
    return brief(tab);
  },

  async 'tab.name'(input, call) {
    const tab = await resolveTab(call, input);
    if (tab.owner) throw open.tabBusy(tab.id, tab.owner);
    const bound = bindingTo(tab, false);
    await bindings(call, 'tab-names').set(input.name, bound);
    return viewBinding(call, input.name, bound);
  },

  async 'tab.unname'({ name }, call) {
    if (await bindings(call, 'tab-names').remove(name)) return { name };
    throw new SurfError('tab_gone', `No tab is named ${name}.`, { hint: 'See: surf tab.named' });
  },

  'tab.named': async (_, call) => ({ tabs: await viewBindings(call, 'tab-names') }),

  'tab.group': (input, call) => regroup(call, input, { title: input.name ?? '', color: input.color }),
  'tab.ungroup': (input, call) => regroup(call, input, {}),

  async 'tab.groups'({ profile }, call) {
    return extensionOf(await call.hub.browserOf(await onlyProfile(call, profile)).link()).ask('Surf.groups', {});
  },
} satisfies Handlers;
