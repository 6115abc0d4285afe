import { closeTarget, type Link } from '../links/link.ts';
import type { BrowserSource } from '../links/browser-source.ts';

/** The store's record of our tabs, whose ids outlast the browser. */
export interface TabRegistry {
  epochOf(tabId: number): Promise<number>;
  profileOf(tabId: number): Promise<string | null>;
  targetOf(tabId: number, run: string): Promise<string | undefined>;
  /** The tab's target if it is a borrowed one, rather than one that we opened. */
  borrowedBy(tabId: number): Promise<string | null>;
  bind(tabId: number, run: string, target: string): Promise<void>;
}

export interface OpenTab {
  link: Link;
  targetId: string;
  /** The tab is still on its first, blank page, so nothing can have been done in it. */
  isNew: boolean;
}

type Page = { targetId: string; url: string };

/** The browser's own pages. No extension may attach to one, and a tab that the user has taken there is theirs. */
const INTERNAL_PAGE = /^(chrome|edge|brave|chrome-extension|view-source|file):/;

async function pagesOf({ cdp }: Link): Promise<Page[]> {
  return (await cdp.call('Target.getTargets', { filter: [{ type: 'page' }] })).targetInfos;
}

/** Opens, finds and closes tabs of ours, and never another. */
export class Tabs {
  private readonly opening = new Map<number, Promise<OpenTab>>();

  constructor(
    private readonly registry: TabRegistry,
    private readonly browserOf: (profile: string) => BrowserSource,
    private readonly owner: string,
  ) {}

  /** Finds an open tab. A browser that is not running has none, and is not started to be asked. */
  async find(tabId: number): Promise<OpenTab | undefined> {
    const browser = await this.browserWith(tabId);
    return browser?.isRunning ? this.findIn(await browser.link(), tabId) : undefined;
  }

  open(tabId: number, url = this.blankUrlOf(tabId)): Promise<OpenTab> {
    return this.opening.get(tabId) ?? this.whileOpening(tabId, this.findOrCreate(tabId, url));
  }

  /** Gives a new id to the open tab that `take` finds or, if it finds none, opens one. */
  adopt(tabId: number, take: () => Promise<Pick<OpenTab, 'link' | 'targetId'> | undefined>): Promise<OpenTab> {
    const adopt = async (): Promise<OpenTab> => {
      const taken = await take();
      if (!taken) return this.findOrCreate(tabId, this.blankUrlOf(tabId));
      await this.registry.bind(tabId, taken.link.run, taken.targetId);
      return { link: taken.link, targetId: taken.targetId, isNew: false };
    };
    return this.opening.get(tabId) ?? this.whileOpening(tabId, adopt());
  }

  /** Opens a blank tab that has no id yet, and returns its target. */
  async openUnbound({ cdp }: Link): Promise<string> {
    return (await cdp.call('Target.createTarget', { url: this.blankUrlOf(0), background: true })).targetId;
  }

  /** Closes a tab. Returns false if there was none, or if it was borrowed and has only been released. */
  async close(tabId: number): Promise<boolean> {
    await this.opening.get(tabId)?.catch(() => {});
    const tab = await this.find(tabId);
    if (!tab) return false;
    const isOurs = tab.targetId !== (await this.registry.borrowedBy(tabId));
    if (isOurs) await closeTarget(tab.link, tab.targetId);
    // A closing tab is still listed for a moment.
    await this.unbind(tabId, tab.link);
    return isOurs;
  }

  unbind(tabId: number, { run }: Link): Promise<void> {
    return this.registry.bind(tabId, run, '');
  }

  /** The targets that we opened and never used, whether or not the registry still knows them. */
  async unusedTargetsIn(link: Link): Promise<string[]> {
    const isBlank = ({ url }: Page): boolean => url === this.blankUrlOf(Number(/\d+$/.exec(url)?.[0]));
    return (await pagesOf(link)).filter(isBlank).map(({ targetId }) => targetId);
  }

  private whileOpening(tabId: number, work: Promise<OpenTab>): Promise<OpenTab> {
    const opening = work.finally(() => this.opening.delete(tabId));
    this.opening.set(tabId, opening);
    return opening;
  }

  /** A new tab's URL. It names the tab's owner and id, so that one opened just before a crash is found again. */
  private blankUrlOf(tabId: number): string {
    return `about:blank#surf-${this.owner}-${tabId}`;
  }

  private async browserWith(tabId: number): Promise<BrowserSource | undefined> {
    const profile = await this.registry.profileOf(tabId);
    return profile === null ? undefined : this.browserOf(profile);
  }

  private async findIn(link: Link, tabId: number): Promise<OpenTab | undefined> {
    const [bound, targetInfos] = await Promise.all([this.registry.targetOf(tabId, link.run), pagesOf(link)]);
    const blankUrl = this.blankUrlOf(tabId);
    const found =
      targetInfos.find(({ targetId, url }) => targetId === bound && !INTERNAL_PAGE.test(url)) ??
      targetInfos.find(({ url }) => url === blankUrl);
    return found && { link, targetId: found.targetId, isNew: found.url === blankUrl };
  }

  private async findOrCreate(tabId: number, url: string): Promise<OpenTab> {
    const link = await (await this.browserWith(tabId))?.link();
    if (!link) throw new Error(`Tab ${tabId} has been given up.`);
    const found = await this.findIn(link, tabId);
    if (found && !found.isNew) return found;
    const { targetId } = found ?? (await link.cdp.call('Target.createTarget', { url, background: true }));
    await this.registry.bind(tabId, link.run, targetId);
    return { link, targetId, isNew: true };
  }
}
