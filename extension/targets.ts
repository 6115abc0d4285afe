import type { TargetInfo } from '../src/contract/extension-protocol.ts';
import { joinGroup, leaveGroup } from './group.ts';
import { setListed, storedTabs } from './storage.ts';

type Target = TargetInfo & { windowId: number; discarded: boolean };

/** A failure in the shape that `chrome.debugger` gives its own. */
export const cdpError = (code: number, message: string): Error => new Error(JSON.stringify({ code, message }));

/** Lists this profile's tabs, without attaching to any. */
export async function listTargets(type: TargetInfo['type'] = 'page'): Promise<Target[]> {
  const [tabs, targets, front] = await Promise.all([
    chrome.tabs.query({}),
    chrome.debugger.getTargets(),
    type === 'tab' ? chrome.windows.getLastFocused().catch(() => undefined) : undefined,
  ]);
  const pages = new Map(targets.filter((target) => target.type === 'page').map((page) => [page.tabId, page]));
  return tabs.flatMap(({ id, windowId, url, pendingUrl, title = '', active, pinned, index, discarded }) => {
    const page = pages.get(id);
    if (id === undefined || !page) return [];
    return {
      targetId: page.id,
      type,
      url: url || pendingUrl || '',
      title,
      attached: page.attached,
      browserContextId: 'default',
      tabId: id,
      windowId,
      discarded,
      ...(type === 'tab' && {
        embedderData: {
          tabActive: active,
          tabPinned: pinned,
          tabStripIndex: index,
          windowFocused: windowId === front?.id,
        },
      }),
    };
  });
}

export async function findTarget(targetId: string): Promise<Target> {
  const found = (await listTargets()).find((target) => target.targetId === targetId);
  if (!found) throw cdpError(-32_602, 'No target with given id found');
  return found;
}

interface NewTabOptions {
  url: string;
  background?: boolean;
  newWindow?: boolean;
  ungrouped?: boolean;
  incognito?: boolean;
}

async function openTab({ url, background, newWindow, incognito }: NewTabOptions): Promise<chrome.tabs.Tab> {
  if (incognito && !(await chrome.extension.isAllowedIncognitoAccess())) throw new Error('Incognito is not allowed.');
  // A browser can run with no window at all, as on macOS.
  const window = newWindow
    ? undefined
    : await chrome.windows.getLastFocused({ windowTypes: ['normal'] }).catch(() => undefined);
  if (window) return chrome.tabs.create({ url, windowId: window.id, active: !background });
  return (await chrome.windows.create({ url, focused: false, incognito }))!.tabs![0]!;
}

export async function createTarget(options: NewTabOptions): Promise<{ targetId: string }> {
  const { id, windowId } = await openTab(options);
  const page = (await chrome.debugger.getTargets()).find(({ tabId, type }) => tabId === id && type === 'page');
  if (!page) throw new Error('The tab was closed as it opened.');
  await setListed('opened', id!, true);
  if (options.ungrouped) return { targetId: page.id };
  void joinGroup(id!, windowId);
  // A discarded tab gets a new id, so the engine could no longer close it.
  chrome.tabs.update(id!, { autoDiscardable: false }).catch(() => {});
  return { targetId: page.id };
}

/** Closes a tab, unless the person has taken it back. That one stays open, and the engine forgets it. */
export async function closeTarget(targetId: string): Promise<{ success: boolean }> {
  const { tabId } = await findTarget(targetId);
  if ((await storedTabs('taken')).includes(tabId)) return { success: false };
  // Chrome would keep a group that closes with its last tab among the person's saved ones.
  await leaveGroup(tabId);
  // This is not awaited: it settles only once the page has unloaded, which is slow if the page has hung.
  chrome.tabs.remove(tabId).catch(() => {});
  return { success: true };
}

export async function activateTarget(targetId: string): Promise<void> {
  const { tabId, windowId } = await findTarget(targetId);
  await Promise.all([chrome.tabs.update(tabId, { active: true }), chrome.windows.update(windowId, { focused: true })]);
}
