import type { Protocol } from 'devtools-protocol';
import type { ParamsOf, TabGroup } from '../src/contract/extension-protocol.ts';
import { findTarget } from './targets.ts';

export async function setGroup({ targetId, title, color }: ParamsOf<'Surf.setGroup'>): Promise<void> {
  const { tabId, windowId } = await findTarget(targetId);
  if (title === undefined) return chrome.tabs.ungroup(tabId);
  // The title is compared here, since `tabGroups.query` would take it as a pattern.
  const known = title ? (await chrome.tabGroups.query({ windowId })).find((group) => group.title === title) : undefined;
  const place = known ? { groupId: known.id } : { createProperties: { windowId } };
  const groupId = await chrome.tabs.group({ tabIds: tabId, ...place });
  await chrome.tabGroups.update(groupId, { title, color: color as chrome.tabGroups.Color | undefined });
}

export async function listGroups(): Promise<{ groups: TabGroup[] }> {
  const [groups, tabs] = await Promise.all([chrome.tabGroups.query({}), chrome.tabs.query({})]);
  const tabsOf = (id: number): number[] => tabs.filter(({ groupId }) => groupId === id).map((tab) => tab.id!);
  return {
    groups: groups.map(({ id, title = '', color, windowId }) => ({
      id,
      title,
      color,
      window_id: windowId,
      tab_ids: tabsOf(id),
    })),
  };
}

export async function moveTab({ targetId, windowId }: ParamsOf<'Surf.moveTab'>): Promise<void> {
  await chrome.tabs.move((await findTarget(targetId)).tabId, { windowId, index: -1 });
}

export async function setWindowBounds({ windowId, bounds }: Protocol.Browser.SetWindowBoundsRequest): Promise<void> {
  const { windowState: state, ...place } = bounds;
  await chrome.windows.update(windowId, { ...place, state });
}
