import { poll } from '../../base/poll.ts';
import type { TargetInfo } from '../cdp-types.ts';
import type { Link } from '../links/link.ts';
import { withWindows } from './live-tabs.ts';

const OPENING_MS = 1000;
const POLL_MS = 20;

const isActive = ({ embedderData }: TargetInfo): boolean => !!embedderData?.tabActive;

async function tabsIn({ cdp }: Link): Promise<TargetInfo[]> {
  const { targetInfos } = await cdp.call('Target.getTargets', { filter: [{ type: 'tab' }] });
  return targetInfos.filter(({ embedderData }) => embedderData);
}

/**
 * Notes which tabs are in front, without waiting. Call the result once a page has opened a tab: if that tab has come to
 * the front, its window goes back to the tab that it showed.
 */
export function noteFrontTabs(link: Link): () => Promise<void> {
  const noted = tabsIn(link);
  noted.catch(() => {});
  return async () => {
    const before = await noted;
    const isNew = ({ targetId }: TargetInfo): boolean => !before.some((old) => old.targetId === targetId);
    const findNew = async (): Promise<TargetInfo[]> => (await tabsIn(link)).filter(isNew);
    const added = await poll(findNew, { timeoutMs: OPENING_MS, intervalMs: POLL_MS, until: (tabs) => tabs.length > 0 });
    // Of two new tabs, one may be the user's.
    if (added.length !== 1 || !isActive(added[0]!)) return;
    const [[opened], fronts] = await Promise.all([
      withWindows(link, added),
      withWindows(link, before.filter(isActive)),
    ]);
    const shown = fronts.find(({ windowId }) => windowId === opened?.windowId);
    if (shown) await link.cdp.call('Target.activateTarget', { targetId: shown.targetId });
  };
}
