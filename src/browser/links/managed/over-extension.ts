import type { Socket } from 'node:net';
import { poll } from '../../../base/poll.ts';
import { Wakeup } from '../../../base/time.ts';
import { START_TIMEOUT_MS } from '../chrome.ts';
import { acceptLink, type ExtensionLink } from '../extension/link.ts';
import type { Link, LinkTimes } from '../link.ts';

/** The links that a managed browser's extension makes. It connects to us, and again whenever it is cut off. */
export class ExtensionListener {
  private links: ExtensionLink[] = [];
  private readonly arrived = new Wakeup();

  constructor(
    private readonly profile: string,
    private readonly times: LinkTimes,
  ) {}

  accept(socket: Socket): void {
    acceptLink(socket, this.times, (link) => void this.greet(link).catch(() => link.close()));
  }

  /** Waits for the extension's link. Undefined if it does not come in time, or `isHopeless` says that it will not. */
  async link(isHopeless: () => boolean): Promise<Link | undefined> {
    const open = (): ExtensionLink | undefined => this.links.find(({ cdp }) => !cdp.ended.aborted);
    await poll(() => open() ?? isHopeless(), { timeoutMs: START_TIMEOUT_MS, intervalMs: 200, wakeup: this.arrived });
    return open();
  }

  /** Drops the links of a browser that has ended. */
  closeAll(): void {
    for (const link of this.links) link.close();
  }

  private async greet(link: ExtensionLink): Promise<void> {
    await link.ask('Surf.identify', { run: link.run, renew: false });
    link.cdp.tell('Surf.show', { profile: this.profile, rounds: [] });
    this.links = [...this.links.filter(({ cdp }) => !cdp.ended.aborted), link];
    this.arrived.ring();
  }
}
