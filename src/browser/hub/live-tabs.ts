import type { Focus } from '../../../machines/round/record.ts';
import { SurfError } from '../../base/errors.ts';
import type { Params, TargetInfo } from '../cdp-types.ts';
import { CdpError } from '../links/cdp.ts';
import type { Link } from '../links/link.ts';

/** A tab of the browser's, whoever opened it. Nothing in this file attaches to one. */
export interface LiveTab {
  id: number;
  targetId: string;
  url: string;
  title: string;
  windowId: number;
  /** Null where it cannot be told from an identical tab beside it. */
  active: boolean | null;
}

type Placed = TargetInfo & { windowId: number };

/** A debugging port does not give Chrome's own id. Nine digits of the target's last as long, and need no storing. */
const idOf = ({ tabId, targetId }: TargetInfo): number =>
  tabId ?? 100_000_000 + (Number.parseInt(targetId.slice(0, 12), 16) % 900_000_000);

async function targetsOf({ cdp }: Link): Promise<{ pages: TargetInfo[]; fronts: TargetInfo[] }> {
  const filter = [{ type: 'page' }, { type: 'tab' }];
  const { targetInfos } = await cdp.call('Target.getTargets', { filter });
  return {
    // A prerendered page has a subtype, and no tab yet.
    pages: targetInfos.filter(({ type, subtype }) => type === 'page' && !subtype),
    fronts: targetInfos.filter(({ type, embedderData }) => type === 'tab' && embedderData?.tabActive),
  };
}

/** Without those that have no window: they have just closed, or are no tabs. */
async function placed({ cdp }: Link, targets: TargetInfo[]): Promise<Placed[]> {
  const place = async (target: TargetInfo): Promise<Placed[]> => {
    if (target.windowId !== undefined) return [target as Placed];
    return cdp.call('Browser.getWindowForTarget', { targetId: target.targetId }).then(
      ({ windowId }) => [{ ...target, windowId }],
      (error: unknown) => (error instanceof CdpError && !cdp.ended.aborted ? [] : Promise.reject(error)),
    );
  };
  return (await Promise.all(targets.map(place))).flat();
}

/** Over a debugging port a tab and its page are two targets, with nothing but their looks to pair them by. */
function pagesIn(front: Placed, pages: Placed[]): Placed[] {
  if (front.tabId !== undefined) return pages.filter(({ tabId }) => tabId === front.tabId);
  const alike = pages.filter(({ windowId, url }) => windowId === front.windowId && url === front.url);
  return alike.length > 1 ? alike.filter(({ title }) => title === front.title) : alike;
}

export async function liveTabs(link: Link): Promise<LiveTab[]> {
  const targets = await targetsOf(link);
  const [pages, fronts] = await Promise.all([placed(link, targets.pages), placed(link, targets.fronts)]);
  const inFront = fronts.map((front) => pagesIn(front, pages));
  return pages.map((page) => {
    const { targetId, url, title, windowId } = page;
    const rivals = inFront.find((group) => group.includes(page))?.length ?? 0;
    return { id: idOf(page), targetId, url, title, windowId, active: rivals > 1 ? null : rivals === 1 };
  });
}

const headless = new WeakMap<Link, boolean>();

/** Whether it may be the front tab of a window on a screen. */
export async function isOnShow(link: Link, targetId: string): Promise<boolean> {
  if (!headless.has(link))
    headless.set(link, (await link.cdp.call('Browser.getVersion')).userAgent.includes('Headless'));
  return !headless.get(link) && (await liveTabs(link)).some((tab) => tab.targetId === targetId && tab.active !== false);
}

export async function focusIn(link: Link): Promise<Focus> {
  const targets = await targetsOf(link);
  const fronts = await placed(link, targets.fronts);
  const front = fronts.length === 1 ? fronts[0] : fronts.find(({ embedderData }) => embedderData?.windowFocused);
  if (!front) return { windowId: null, tabId: null, shown: fronts.map(({ targetId }) => targetId) };
  const alike = targets.pages.filter(({ url }) => url === front.url);
  const [page, rival] = pagesIn(front, await placed(link, alike));
  return { windowId: front.windowId, tabId: page && !rival ? idOf(page) : null, shown: [front.targetId] };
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
    // For the extension, whose group is for the tabs that rounds are driving.
    ungrouped: true,
    ...(newWindow && { newWindow }),
    ...more,
  });
  const tab = (await liveTabs(link)).find((live) => live.targetId === targetId);
  if (!tab) throw new SurfError('tab_gone', 'The tab was closed as it opened.');
  return { ...tab, url };
}
