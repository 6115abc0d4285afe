import { SurfError } from '../../base/errors.ts';
import { poll } from '../../base/poll.ts';
import type { Gesture } from '../../contract/tabs/live-view.ts';
import type { TabGlance } from '../hub-protocol.ts';
import { liveTab } from './live-tabs.ts';
import type { Tabs } from './tabs.ts';
import { Viewer, type Picture } from './screencast.ts';

const RETURN_MS = 10_000;
const POLL_MS = 50;

/** What a person, but never a round, may do with one of our tabs: bring it forward, watch it and use it. */
export class OperatorAccess {
  private readonly viewers = new Map<number, Set<Viewer>>();

  constructor(private readonly tabs: Tabs) {}

  async openAt(tabId: number, url: string): Promise<void> {
    await this.tabs.open(tabId, url);
    await this.show(tabId);
  }

  async show(tabId: number): Promise<void> {
    const { link, targetId } = await this.locate(tabId);
    await link.cdp.call('Target.activateTarget', { targetId });
  }

  async view(tabId: number, onPicture: (picture: Picture) => void, signal: AbortSignal): Promise<void> {
    const { link, targetId } = await this.locate(tabId);
    const sessionId = await link.cdp.attach(targetId);
    const viewer = new Viewer(link.cdp, sessionId);
    const viewers = this.viewers.get(tabId) ?? new Set();
    this.viewers.set(tabId, viewers.add(viewer));
    await viewer
      .show(onPicture, signal)
      .finally(() => viewers.delete(viewer) && viewers.size === 0 && this.viewers.delete(tabId));
  }

  async act(tabId: number, gestures: Gesture[]): Promise<void> {
    for (const gesture of gestures) await (await this.viewerOf(tabId)).act(gesture);
  }

  /** What shows, without attaching, whether a person is using the tab. Undefined if it is not open. */
  async glanceAt(tabId: number): Promise<TabGlance | undefined> {
    const found = await this.tabs.find(tabId);
    const tab = found && (await liveTab(found.link, found.targetId));
    return tab && { url: tab.url, title: tab.title, isActive: tab.active !== false, isViewed: this.viewers.has(tabId) };
  }

  /** Closes a tab's viewers, because a round is about to act in it. */
  dismiss(tabId: number): void {
    for (const viewer of this.viewers.get(tabId) ?? []) viewer.close();
  }

  /** The tab's viewer. One that is reconnecting is waited for, or a password would lack the keys typed meanwhile. */
  private async viewerOf(tabId: number): Promise<Viewer> {
    const showing = () => [...(this.viewers.get(tabId) ?? [])].find(({ isShowing }) => isShowing);
    const viewer = await poll(showing, { timeoutMs: RETURN_MS, intervalMs: POLL_MS });
    if (viewer) return viewer;
    throw new SurfError('tab_unavailable', `Nobody is viewing tab ${tabId}.`);
  }

  private async locate(tabId: number) {
    const found = await this.tabs.find(tabId);
    if (!found) throw new SurfError('tab_unavailable', `Tab ${tabId} is not open.`);
    return found;
  }
}
