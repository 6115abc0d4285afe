import pLimit from 'p-limit';
import { log, messageOf } from './log.ts';
import { storedTabs, setListed } from './storage.ts';

const GROUP_STYLE = { title: 'surf', color: 'cyan' } as const;
const oneAtATime = pLimit(1);

/** Changes surf's tab group, one change at a time. A failure, as while a tab is dragged, must not stop a round. */
function changeGroup(change: () => Promise<unknown>): Promise<unknown> {
  return oneAtATime(change).catch((error: unknown) => {
    if (!messageOf(error).startsWith('No tab with id')) log('error', `Could not group a tab: ${messageOf(error)}`);
  });
}

async function startGroup(tabId: number, windowId: number): Promise<void> {
  const groupId = await chrome.tabs.group({ tabIds: tabId, createProperties: { windowId } });
  await chrome.tabGroups.update(groupId, GROUP_STYLE);
}

export async function groupedTabs(): Promise<number[]> {
  const groups = await chrome.tabGroups.query(GROUP_STYLE);
  const tabs = await Promise.all(groups.map(({ id }) => chrome.tabs.query({ groupId: id })));
  return tabs.flat().map(({ id }) => id!);
}

/** Adds a tab that surf opened to its window's surf group. */
export const joinGroup = (tabId: number, windowId: number): Promise<unknown> =>
  changeGroup(async () => {
    const [group] = await chrome.tabGroups.query({ ...GROUP_STYLE, windowId });
    await (group ? chrome.tabs.group({ tabIds: tabId, groupId: group.id }) : startGroup(tabId, windowId));
  });

/** Groups a person's tab where it is, unless that would unpin it or take it from a group of theirs. */
export const groupBorrowed = (tabId: number): Promise<unknown> =>
  changeGroup(async () => {
    const { pinned, groupId, windowId } = await chrome.tabs.get(tabId);
    if (pinned || groupId !== chrome.tabGroups.TAB_GROUP_ID_NONE) return;
    await setListed('borrowed', tabId, true);
    await startGroup(tabId, windowId);
  });

async function ungroup(tabId: number): Promise<void> {
  if ((await groupedTabs()).includes(tabId)) await chrome.tabs.ungroup(tabId);
  if ((await storedTabs('borrowed')).includes(tabId)) await setListed('borrowed', tabId, false);
}

export const leaveGroup = (tabId: number): Promise<unknown> => changeGroup(() => ungroup(tabId));

export const leaveIfBorrowed = (tabId: number): Promise<unknown> =>
  changeGroup(async () => (await storedTabs('borrowed')).includes(tabId) && ungroup(tabId));
