import { execFile } from 'node:child_process';
import type { Socket } from 'node:net';
import { SurfError } from '../../../base/errors.ts';
import { poll } from '../../../base/poll.ts';
import { packaged } from '../../../home/extension-package.ts';
import { privateSocket, type Paths } from '../../../home/paths.ts';
import { isAlive } from '../../../home/processes.ts';
import { programFor, rememberProgram } from '../../../home/profile-program.ts';
import type { LocalProfile } from '../../../home/profiles.ts';
import type { Settings } from '../../../home/settings.ts';
import { chromeAddress, commandOf, hasChosenPort, launchChrome, type Launch } from '../chrome.ts';
import { linkTimes, openLink, type Link } from '../link.ts';
import { killBrowser, quitBrowser } from './quit.ts';
import { startFailure } from '../start-failure.ts';
import { addExtension, hasRefused, rememberRefusal, saysItRefuses } from './bundled-extension.ts';
import { prepareLaunch } from './launch.ts';
import { ExtensionListener } from './over-extension.ts';
import { launchWithHolder, linkThroughHolder } from './over-pipe.ts';
import { recordBrowser, runningBrowser, type RunningBrowser } from './running.ts';

/** How long a window for signing in keeps rounds waiting. */
const SIGN_IN_MS = 15 * 60_000;
const EARLY_EXIT_MS = 1000;

export interface BrowserHost {
  paths: Paths;
  settings: Settings;
  /** Listens on a Unix socket that only the user can open. */
  listen: (path: string, accept: (socket: Socket) => void) => void;
}

/**
 * The browser that surf runs for a profile. It has no debugging port unless `cdp start` gave it one: it is linked
 * through our extension if it loads that from its command line, and otherwise over a pipe. Call one method at a time.
 */
export class ManagedBrowser {
  private listener: ExtensionListener | undefined;

  constructor(
    private readonly profile: LocalProfile,
    private readonly host: BrowserHost,
  ) {}

  get running(): RunningBrowser | undefined {
    return runningBrowser(this.profile);
  }

  /** The program that opens this profile. It throws if none is installed. */
  get program(): string {
    return programFor(this.profile.folder, this.host.settings.chrome);
  }

  /** Why rounds must wait, while a person has a window for signing in. */
  get signInHold(): SurfError | undefined {
    if (Date.now() >= (this.running?.signInUntil ?? 0)) return undefined;
    return new SurfError('browser_unreachable', `The browser of ${this.profile.name} is open for signing in.`, {
      hint: 'When you have signed in, quit that browser, or run: surf login PROVIDER --done',
    });
  }

  /** Whether an earlier version started it: with a port that nobody chose, or with that version's extension. */
  get isOutdated(): boolean {
    const { running } = this;
    if (running?.link === 'extension') return running.build !== packaged().version_name;
    return !!running && !running.link && !hasChosenPort(this.profile.folder);
  }

  /** Whether it runs on the pipe, or would if it were started. The pipe tells every page that it is automated. */
  get needsPipe(): boolean {
    const { running } = this;
    if (running) return running.link === 'pipe' || running.link === 'none';
    return hasRefused({ program: this.program, profileDir: this.profile.folder });
  }

  /** Links to the running browser, or else to a new one. One that `hasFrozen` is not tried. */
  async link(hasFrozen: boolean): Promise<Link> {
    const { running, signInHold } = this;
    if (signInHold) throw signInHold;
    const link = running && !hasFrozen ? await this.linkTo(running).catch(() => undefined) : undefined;
    if (link) return link;
    if (hasFrozen) await killBrowser(this.profile);
    await this.quit();
    return this.start();
  }

  async quit(): Promise<void> {
    await quitBrowser(this.profile);
    this.listener?.closeAll();
  }

  /** Shows an address in this profile with nothing linked to the browser, which is restarted for that if need be. */
  async showUnlinked(url: string): Promise<void> {
    const { running, profile } = this;
    const { chrome } = this.host.settings;
    const signIn = { link: 'none', signInUntil: Date.now() + SIGN_IN_MS } as const;
    if (running?.link === 'none') {
      // A second start on one profile hands its address to the first, and exits.
      const [program, ...args] = commandOf({
        program: this.program,
        profileDir: profile.folder,
        display: 'screen',
        url,
      });
      execFile(program!, args, () => {});
      recordBrowser(profile, { ...running, ...signIn });
      return;
    }
    await this.quit();
    const launch = { ...prepareLaunch(profile, chrome), url };
    const browser = recordBrowser(profile, { ...(await launchChrome(launch)), ...signIn });
    // With no link to ask, a browser counts as started if it has not exited after a moment.
    if (await poll(() => !isAlive(browser), { timeoutMs: EARLY_EXIT_MS, intervalMs: 100 })) throw startFailure(launch);
  }

  private socket(kind: 'host' | 'pipe'): string {
    return privateSocket(this.profile.process.path.replace(/json$/, `${kind}.sock`));
  }

  private extension(): ExtensionListener {
    if (this.listener) return this.listener;
    const listener = new ExtensionListener(this.profile.name, linkTimes(this.host.settings));
    this.host.listen(this.socket('host'), (socket) => listener.accept(socket));
    return (this.listener = listener);
  }

  private async linkTo(browser: RunningBrowser): Promise<Link | undefined> {
    const { folder } = this.profile;
    const times = linkTimes(this.host.settings);
    switch (browser.link) {
      case 'extension':
        return this.extension().link(() => !isAlive(browser) || saysItRefuses(folder));
      case 'pipe':
        return linkThroughHolder(browser, this.socket('pipe'), times);
      case 'none':
        return undefined;
      default:
        return openLink(await chromeAddress(browser, folder), times);
    }
  }

  private async start(): Promise<Link> {
    const { chrome } = this.host.settings;
    const first = prepareLaunch(this.profile, chrome);
    const overExtension = hasRefused(first) ? undefined : await this.startWithExtension(first);
    const link = overExtension ?? (await this.startOnPipe(prepareLaunch(this.profile, chrome)));
    rememberProgram(first);
    return link;
  }

  /** Undefined if the browser ran without loading the extension. It has then been quit. */
  private async startWithExtension(launch: Launch): Promise<Link | undefined> {
    const { folder } = this.profile;
    const flags = [...(launch.flags ?? []), ...addExtension(folder, this.host.paths, this.socket('host'))];
    const started = await launchChrome({ ...launch, flags });
    const browser = recordBrowser(this.profile, { ...started, link: 'extension', build: packaged().version_name });
    const link = await this.linkTo(browser);
    if (link) return link;
    if (!isAlive(browser)) throw startFailure(launch);
    await this.quit();
    return undefined;
  }

  private async startOnPipe(launch: Launch): Promise<Link> {
    const browser = recordBrowser(this.profile, await launchWithHolder(launch, this.host.paths, this.socket('pipe')));
    const link = await this.linkTo(browser).catch(() => undefined);
    if (!link) {
      await killBrowser(this.profile);
      throw startFailure(launch);
    }
    // Only now is it certain that the browser itself works.
    rememberRefusal(launch);
    return link;
  }
}
