import pLimit from 'p-limit';
import { log, messageOf } from './log.ts';
import { recall, remember } from './memory.ts';

const LOOK = { title: 'surf', color: 'cyan' } as const;
const turn = pLimit(1);

/** The group only informs: a round goes on without it, as it must while the person is dragging a tab. */
function arrange(change: () => Promise<unknown>): Promise<unknown> {
  return turn(change).catch((error: unknown) => {
    if (!messageOf(error).startsWith('No tab with id')) log('error', `Could not group a tab: ${messageOf(error)}`);
  });
}

async function startGroup(tabId: number, windowId: number): Promise<void> {
  await chrome.tabGroups.update(await chrome.tabs.group({ tabIds: tabId, createProperties: { windowId } }), LOOK);
}

export async function groupedTabs(): Promise<number[]> {
  const groups = await chrome.tabGroups.query(LOOK);
  const tabs = await Promise.all(groups.map(({ id }) => chrome.tabs.query({ groupId: id })));
  return tabs.flat().map(({ id }) => id!);
}

/** For a tab that we opened. */
export const join = (tabId: number, windowId: number): Promise<unknown> =>
  arrange(async () => {
    const [group] = await chrome.tabGroups.query({ ...LOOK, windowId });
    await (group ? chrome.tabs.group({ tabIds: tabId, groupId: group.id }) : startGroup(tabId, windowId));
  });

/** A person's tab gets a group where it stands, unless that would unpin it or take it from a group of theirs. */
export const borrow = (tabId: number): Promise<unknown> =>
  arrange(async () => {
    const { pinned, groupId, windowId } = await chrome.tabs.get(tabId);
    if (pinned || groupId !== chrome.tabGroups.TAB_GROUP_ID_NONE) return;
    await remember('borrowed', tabId, true);
    await startGroup(tabId, windowId);
  });

async function ungroup(tabId: number): Promise<void> {
  if ((await groupedTabs()).includes(tabId)) await chrome.tabs.ungroup(tabId);
  if ((await recall('borrowed')).includes(tabId)) await remember('borrowed', tabId, false);
}

export const leave = (tabId: number): Promise<unknown> => arrange(() => ungroup(tabId));

export const leaveIfBorrowed = (tabId: number): Promise<unknown> =>
  arrange(async () => (await recall('borrowed')).includes(tabId) && ungroup(tabId));
