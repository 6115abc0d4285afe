import type { Focus } from '../../../machines/round/record.ts';
import { SurfError } from '../../base/errors.ts';
import type { Params, TargetInfo } from '../cdp-types.ts';
import { CdpError } from '../links/cdp-client.ts';
import type { Link } from '../links/link.ts';

/** An open tab, whoever opened it. Nothing in this file attaches to one. */
export interface LiveTab {
  id: number;
  targetId: string;
  url: string;
  title: string;
  windowId: number;
  /** Whether it is its window's active tab. Null if it cannot be told from an identical tab beside it. */
  active: boolean | null;
}

type Targets = Record<'pages' | 'activeTabs', TargetInfo[]>;
type WindowedTarget = TargetInfo & { windowId: number };

/** A tab's id. A debugging port does not give Chrome's, so nine digits are derived from the target's id. */
const idOf = ({ tabId, targetId }: TargetInfo): number =>
  tabId ?? 100_000_000 + (Number.parseInt(targetId.slice(0, 12), 16) % 900_000_000);

async function targetsOf({ cdp }: Link): Promise<Targets> {
  const filter = [{ type: 'page' }, { type: 'tab' }];
  const { targetInfos } = await cdp.call('Target.getTargets', { filter });
  return {
    // A prerendered page has a subtype, and no tab yet.
    pages: targetInfos.filter(({ type, subtype }) => type === 'page' && !subtype),
    activeTabs: targetInfos.filter(({ type, embedderData }) => type === 'tab' && embedderData?.tabActive),
  };
}

/** Adds each target's window, and drops those with none: they have just closed, or are not tabs. */
export async function withWindows({ cdp }: Link, targets: TargetInfo[]): Promise<WindowedTarget[]> {
  const place = async (target: TargetInfo): Promise<WindowedTarget[]> => {
    if (target.windowId !== undefined) return [target as WindowedTarget];
    return cdp.call('Browser.getWindowForTarget', { targetId: target.targetId }).then(
      ({ windowId }) => [{ ...target, windowId }],
      (error: unknown) => (error instanceof CdpError && !cdp.ended.aborted ? [] : Promise.reject(error)),
    );
  };
  return (await Promise.all(targets.map(place))).flat();
}

/** The pages that may be in an active tab. Over a debugging port, only URL and title pair a tab with its page. */
function pagesIn(activeTab: WindowedTarget, pages: WindowedTarget[]): WindowedTarget[] {
  if (activeTab.tabId !== undefined) return pages.filter(({ tabId }) => tabId === activeTab.tabId);
  const alike = pages.filter(({ windowId, url }) => windowId === activeTab.windowId && url === activeTab.url);
  return alike.length > 1 ? alike.filter(({ title }) => title === activeTab.title) : alike;
}

export const liveTabs = async (link: Link): Promise<LiveTab[]> => describe(link, await targetsOf(link));

/** The address of each window's active tab. */
export const activeUrls = async (link: Link): Promise<string[]> =>
  (await targetsOf(link)).activeTabs.map(({ url }) => url);

/** One tab, if it is open. Only the tabs at the same address are asked for their windows. */
export async function liveTab(link: Link, targetId: string): Promise<LiveTab | undefined> {
  const { pages, activeTabs } = await targetsOf(link);
  const isAlike = ({ url }: TargetInfo): boolean => url === pages.find((page) => page.targetId === targetId)?.url;
  const alike = await describe(link, { pages: pages.filter(isAlike), activeTabs: activeTabs.filter(isAlike) });
  return alike.find((tab) => tab.targetId === targetId);
}

async function describe(link: Link, targets: Targets): Promise<LiveTab[]> {
  const [pages, activeTabs] = await Promise.all([
    withWindows(link, targets.pages),
    withWindows(link, targets.activeTabs),
  ]);
  const activePages = activeTabs.map((activeTab) => pagesIn(activeTab, pages));
  return pages.map((page) => {
    const { targetId, url, title, windowId } = page;
    const candidates = activePages.find((group) => group.includes(page))?.length ?? 0;
    return { id: idOf(page), targetId, url, title, windowId, active: candidates > 1 ? null : candidates === 1 };
  });
}

const headless = new WeakMap<Link, boolean>();

/** Whether the tab may be the active one of a window on a screen. */
export async function mayBeOnScreen(link: Link, targetId: string): Promise<boolean> {
  if (!headless.has(link))
    headless.set(link, (await link.cdp.call('Browser.getVersion')).userAgent.includes('Headless'));
  return !headless.get(link) && (await liveTabs(link)).some((tab) => tab.targetId === targetId && tab.active !== false);
}

export async function focusIn(link: Link): Promise<Focus> {
  const targets = await targetsOf(link);
  const activeTabs = await withWindows(link, targets.activeTabs);
  const activeTab =
    activeTabs.length === 1 ? activeTabs[0] : activeTabs.find(({ embedderData }) => embedderData?.windowFocused);
  if (!activeTab) return { windowId: null, tabId: null, shown: activeTabs.map(({ targetId }) => targetId) };
  const alike = targets.pages.filter(({ url }) => url === activeTab.url);
  const [page, other] = pagesIn(activeTab, await withWindows(link, alike));
  return { windowId: activeTab.windowId, tabId: page && !other ? idOf(page) : null, shown: [activeTab.targetId] };
}

export async function openInBackground(
  link: Link,
  url: string,
  newWindow: boolean,
  more: Partial<Params<'Target.createTarget'>> = {},
): Promise<LiveTab> {
  const { targetId } = await link.cdp.call('Target.createTarget', {
    url,
    background: true,
    // The extension's tab group is only for the tabs that rounds are using.
    ungrouped: true,
    ...(newWindow && { newWindow }),
    ...more,
  });
  const tab = (await liveTabs(link)).find((live) => live.targetId === targetId);
  if (!tab) throw new SurfError('tab_gone', 'The tab was closed as it opened.');
  return { ...tab, url };
}
