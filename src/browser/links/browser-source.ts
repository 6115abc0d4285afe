import { failureOf, messageOf, SurfError, type Failure } from '../../base/errors.ts';
import { terminate } from '../../home/processes.ts';
import type { LocalProfile } from '../../home/profiles.ts';
import { findBrowser, findDisplay } from '../../home/programs.ts';
import type { Settings } from '../../home/settings.ts';
import { chromeAddress, launchChrome } from './chrome.ts';
import type { Extensions } from './extension/extensions.ts';
import { FROZEN, linkTimes, openLink, type Link, type LinkTimes } from './link.ts';

/** Connects to a profile's browser: through its extension or its CDP address, or else by starting one. */
export class BrowserSource {
  /** Why the last attempt to reach it failed, if it did. */
  trouble: Failure | undefined;
  private opening: Promise<Link> | undefined;
  private latest: Link | undefined;
  private readonly times: LinkTimes;

  constructor(
    readonly profile: LocalProfile,
    private readonly settings: Settings,
    private readonly extensions: Extensions,
  ) {
    this.times = linkTimes(settings);
  }

  /** The open link, if there is one. This never connects. */
  get connected(): Link | undefined {
    return this.latest?.cdp.ended.aborted ? undefined : this.latest;
  }

  /** Whether a link could be had without starting a browser. */
  get isRunning(): boolean {
    return this.profile.kind !== 'managed' || this.profile.process.living() !== undefined;
  }

  async link(): Promise<Link> {
    if (this.connected) return this.connected;
    this.opening ??= this.open().finally(() => (this.opening = undefined));
    return this.opening;
  }

  private async open(): Promise<Link> {
    const { name, kind, cdpUrl } = this.profile;
    try {
      if (kind === 'extension') this.latest = await this.extensions.link(name);
      else this.latest = await (cdpUrl ? this.openGiven(cdpUrl) : this.openManaged());
      this.trouble = undefined;
      return this.latest;
    } catch (error) {
      this.trouble = failureOf(error);
      throw error;
    }
  }

  private openGiven(cdpUrl: string): Promise<Link> {
    return openLink(cdpUrl, this.times).catch((error: unknown) => {
      throw new SurfError('browser_unreachable', `No browser answers at ${cdpUrl}: ${messageOf(error)}.`, {
        cause: error,
      });
    });
  }

  private async openManaged(): Promise<Link> {
    const { folder, process: file } = this.profile;
    const running = file.living();
    if (running && this.latest?.cdp.ended.reason !== FROZEN) {
      const link = await chromeAddress(running, folder)
        .then((address) => openLink(address, this.times))
        .catch(() => undefined);
      if (link) return link;
    }
    if (running) await terminate(running, 0, true);
    this.latest = undefined;
    const browser = await launchChrome({
      program: findBrowser(this.settings.chrome),
      profileDir: folder,
      display: findDisplay(),
    });
    file.write(browser);
    return openLink(await chromeAddress(browser, folder), this.times);
  }
}

/** This machine's browsers, by profile. */
export function browserSources(
  profileNamed: (name: string) => LocalProfile,
  settings: Settings,
  extensions: Extensions,
): (name: string) => BrowserSource {
  const sources = new Map<string, BrowserSource>();
  return (name) =>
    sources.get(name) ?? sources.set(name, new BrowserSource(profileNamed(name), settings, extensions)).get(name)!;
}
