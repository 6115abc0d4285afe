import type { Link } from '../link.ts';

/** Where our lasting tab ids are kept. */
export interface TabRegistry {
  epochOf(tabId: number): Promise<number>;
  targetOf(tabId: number, run: string): Promise<string | undefined>;
  bind(tabId: number, run: string, target: string): Promise<void>;
}

export interface OpenTab {
  targetId: string;
  /** It was opened just now, so nothing can have been done in it. */
  isNew: boolean;
}

/** Opens, finds and closes tabs of ours, and never another. */
export class Tabs {
  private readonly opening = new Map<number, Promise<OpenTab>>();

  constructor(
    private readonly registry: TabRegistry,
    private readonly owner: string,
  ) {}

  /** A new tab's address says whose it is, so that one opened just before a crash is found again. */
  private birthmark(tabId: number): string {
    return `about:blank#surf-${this.owner}-${tabId}`;
  }

  async find({ cdp, run }: Link, tabId: number): Promise<{ targetId: string; url: string } | undefined> {
    const [bound, { targetInfos }] = await Promise.all([
      this.registry.targetOf(tabId, run),
      cdp.call<{ targetInfos: { targetId: string; url: string }[] }>('Target.getTargets', {
        filter: [{ type: 'page' }],
      }),
    ]);
    return (
      targetInfos.find(({ targetId }) => targetId === bound) ??
      targetInfos.find(({ url }) => url === this.birthmark(tabId))
    );
  }

  open(link: Link, tabId: number): Promise<OpenTab> {
    const opening = this.opening.get(tabId) ?? this.findOrCreate(link, tabId).finally(() => this.opening.delete(tabId));
    this.opening.set(tabId, opening);
    return opening;
  }

  /** False if there was none. */
  async close(link: Link, tabId: number): Promise<boolean> {
    await this.opening.get(tabId)?.catch(() => {});
    const tab = await this.find(link, tabId);
    if (!tab) return false;

    await link.cdp.call('Target.closeTarget', { targetId: tab.targetId });
    // A closing tab is still listed for a moment.
    await this.registry.bind(tabId, link.run, '');
    return true;
  }

  private async findOrCreate(link: Link, tabId: number): Promise<OpenTab> {
    const url = this.birthmark(tabId);
    const found = await this.find(link, tabId);
    if (found && found.url !== url) return { targetId: found.targetId, isNew: false };
    const { targetId } =
      found ?? (await link.cdp.call<{ targetId: string }>('Target.createTarget', { url, background: true }));
    await this.registry.bind(tabId, link.run, targetId);
    return { targetId, isNew: true };
  }
}
