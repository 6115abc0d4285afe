import { EventEmitter, once } from 'node:events';
import type { Socket } from 'node:net';
import { SurfError } from '../../../base/errors.ts';
import { addExtensionProfile, extensionProfileName, isInstalled } from '../../../home/extension.ts';
import type { Paths } from '../../../home/paths.ts';
import type { LinkTimes } from '../link.ts';
import { acceptLink, type ExtensionLink } from './link.ts';

/** An extension that has been reloaded, or has found a new daemon, is back within this time. */
export const RETURN_MS = 6000;

export type Connected = ExtensionLink & { profile: string; build: string };

/** The connected extensions, one for each browser profile. They connect to the daemon, which cannot start them. */
export class Extensions extends EventEmitter<{ connected: [Connected]; lost: [Connected] }> {
  private readonly links = new Map<string, Connected>();
  private readonly lostAt = new Map<string, number>();
  private readonly startedAt = Date.now();

  constructor(
    private readonly paths: Paths,
    private readonly times: LinkTimes,
  ) {
    super();
    this.setMaxListeners(0);
  }

  get connected(): Connected[] {
    return [...this.links.values()];
  }

  accept(socket: Socket): void {
    acceptLink(socket, this.times, (link) => void this.register(link).catch(() => link.close()));
  }

  /** Waits up to `ms` for `condition`, which is checked again at each new connection. */
  async until(condition: () => boolean, ms: number): Promise<void> {
    const signal = AbortSignal.timeout(Math.max(0, ms));
    while (!condition() && !signal.aborted) await once(this, 'connected', { signal }).catch(() => {});
  }

  /** A profile's link. By default it is waited for only while the extension may be reconnecting. */
  async link(
    profile: string,
    waitMs = (this.lostAt.get(profile) ?? this.startedAt) + RETURN_MS - Date.now(),
  ): Promise<Connected> {
    await this.until(() => this.links.has(profile), waitMs);
    const link = this.links.get(profile);
    if (link) return link;
    throw new SurfError('browser_unreachable', `The extension of the profile ${profile} is not connected.`, {
      hint: 'Open that browser, with surf turned on in chrome://extensions. See: surf doctor',
    });
  }

  private async register(link: ExtensionLink, renew = false): Promise<void> {
    const { id, browser, build, run } = await link.ask('Surf.identify', { run: link.run, renew });
    const profile = extensionProfileName(browser, id);
    // If both answer, one profile's folder is a copy of the other's.
    const earlier = this.links.get(profile);
    const isCopy = await earlier?.cdp.call('Browser.getVersion').catch(() => earlier.close());
    if (this.links.has(profile)) return this.register(link, !!isCopy);
    if (link.cdp.ended.aborted || !isInstalled(this.paths)) return link.close();

    addExtensionProfile(this.paths, profile);
    const connected = { ...link, run: link.run || run, profile, build };
    this.links.set(profile, connected);
    link.cdp.ended.addEventListener('abort', () => {
      this.links.delete(profile);
      this.lostAt.set(profile, Date.now());
      this.emit('lost', connected);
    });
    this.emit('connected', connected);
  }
}
