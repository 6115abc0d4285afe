import { messageOf, SurfError } from '../contract/errors.ts';
import type { Paths } from '../home/paths.ts';
import { ProcessFile, terminate } from '../home/processes.ts';
import { findBrowser, findDisplay } from '../home/programs.ts';
import type { Settings } from '../home/settings.ts';
import { chromeAddress, launchChrome } from './chrome.ts';
import { FROZEN, openLink, type Link, type LinkTimes } from './link.ts';

/** The engine's browser: the one at SURF_CDP_URL, else one that we start, and start again, with a lasting profile. */
export class BrowserSource {
  private opening: Promise<Link> | undefined;
  private latest: Link | undefined;
  private readonly managed: ProcessFile;
  private readonly times: LinkTimes;

  constructor(
    private readonly settings: Settings,
    private readonly paths: Paths,
  ) {
    this.managed = ProcessFile.of(paths, 'browser');
    this.times = { callMs: settings.pageSeconds * 1000, freezeSeconds: settings.freezeSeconds };
  }

  /** The link, if there is one, without making one. */
  get connected(): Link | undefined {
    return this.latest?.cdp.ended.aborted ? undefined : this.latest;
  }

  /** Whether a link could be had without starting a browser. */
  get isRunning(): boolean {
    return this.settings.cdpUrl !== null || this.managed.living() !== undefined;
  }

  async link(): Promise<Link> {
    if (this.connected) return this.connected;
    this.opening ??= this.open().finally(() => (this.opening = undefined));
    return this.opening;
  }

  private async open(): Promise<Link> {
    const { cdpUrl } = this.settings;
    if (!cdpUrl) return (this.latest = await this.openManaged());
    try {
      return (this.latest = await openLink(cdpUrl, this.times));
    } catch (error) {
      throw new SurfError('browser_unreachable', `No browser answers at ${cdpUrl}: ${messageOf(error)}`);
    }
  }

  private async openManaged(): Promise<Link> {
    const profileDir = this.paths.browserProfile;
    const running = this.managed.living();
    if (running) {
      const frozen = this.latest?.cdp.ended.reason === FROZEN;
      const link = frozen
        ? undefined
        : await chromeAddress(running, profileDir)
            .then((address) => openLink(address, this.times))
            .catch(() => undefined);
      if (link) return link;
      await terminate(running, 0, true);
    }
    this.latest = undefined;
    const browser = await launchChrome({
      program: findBrowser(this.settings.chrome),
      profileDir,
      display: findDisplay(),
    });
    this.managed.write(browser);
    return openLink(await chromeAddress(browser, profileDir), this.times);
  }
}
