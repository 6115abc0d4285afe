import pLimit from 'p-limit';
import { failureOf, type Failure } from '../../base/errors.ts';
import type { LocalProfile } from '../../home/profiles.ts';
import { CursorBrowser } from './cursor/cursor-browser.ts';
import type { Extensions } from './extension/extensions.ts';
import { GivenBrowser } from './given-browser.ts';
import { FROZEN, linkTimes, type Link, type LinkTimes } from './link.ts';
import { ManagedBrowser, type BrowserHost } from './managed/managed-browser.ts';

/** Runs on each new link, before anything else gets it. */
type PrepareLink = (link: Link, profile: string) => Promise<void>;

/** Connects to a profile's browser: through its extension, its CDP address or Cursor's bridge, or else by starting one. */
export class BrowserSource {
  /** Why the last attempt to reach it failed, if it did. */
  trouble: Failure | undefined;
  /** The browser at the profile's CDP address, if it has one. */
  readonly given: GivenBrowser | undefined;
  readonly cursor: CursorBrowser | undefined;
  /** How often a link has been asked for, which shows whether the browser is in use. */
  uses = 0;
  /** The browser that surf runs for this profile. Only a profile of the kind `managed` has one. */
  readonly managed: ManagedBrowser;
  private readonly oneAtATime = pLimit(1);
  private changes = 0;
  private opening: Promise<Link> | undefined;
  private latest: Link | undefined;
  private readonly times: LinkTimes;

  constructor(
    readonly profile: LocalProfile,
    host: BrowserHost,
    private readonly extensions: Extensions,
    private readonly prepare: PrepareLink,
  ) {
    this.times = linkTimes(host.settings);
    this.managed = new ManagedBrowser(profile, host);
    if (profile.kind === 'cursor') this.cursor = new CursorBrowser(host.paths, this.times);
    // The last daemon may have died with a view locked.
    void this.cursor?.locks.unlockUnheld();
    if (profile.cdpUrl)
      this.given = new GivenBrowser(profile.cdpUrl, this.times, (trouble) => (this.trouble = trouble?.failure));
  }

  /** The open link, if there is one. This never connects. */
  get connected(): Link | undefined {
    return this.latest?.cdp.ended.aborted ? undefined : this.latest;
  }

  /** Whether a link could be had without starting a browser. */
  get isRunning(): boolean {
    if (this.profile.kind !== 'managed') return true;
    const { running } = this.managed;
    return !!running && running.link !== 'none';
  }

  async link(): Promise<Link> {
    this.uses++;
    if (this.connected && this.changes === 0) return this.connected;
    this.opening ??= this.oneAtATime(() => this.connected ?? this.open()).finally(() => (this.opening = undefined));
    return this.opening;
  }

  /**
   * Runs `work`, which may quit or restart the managed browser, while `link` waits. A round is stored as admitted before
   * it asks for its link. So either `work` finds the round in the store, or the round gets the browser that comes after.
   */
  async change<Result>(work: () => Promise<Result>): Promise<Result> {
    this.changes++;
    try {
      return await this.oneAtATime(async () => {
        const before = this.managed.running;
        try {
          return await work();
        } finally {
          // The link may not have noticed yet that its browser has gone.
          if (this.managed.running?.pid !== before?.pid) {
            this.latest?.close();
            this.latest = undefined;
          }
        }
      });
    } finally {
      this.changes--;
    }
  }

  private async open(): Promise<Link> {
    const { name, kind } = this.profile;
    try {
      const link = await (kind === 'extension'
        ? this.extensions.link(name)
        : ((this.cursor ?? this.given)?.open() ?? this.openManaged()));
      await this.prepare(link, name);
      this.trouble = undefined;
      return (this.latest = link);
    } catch (error) {
      this.trouble = failureOf(error);
      throw error;
    }
  }

  private openManaged(): Promise<Link> {
    const hasFrozen = this.latest?.cdp.ended.reason === FROZEN;
    this.latest = undefined;
    return this.managed.link(hasFrozen);
  }
}

/** This machine's browsers, by profile. */
export function browserSources(
  profileNamed: (name: string) => LocalProfile,
  host: BrowserHost,
  extensions: Extensions,
  prepare: PrepareLink,
): (name: string) => BrowserSource {
  const sources = new Map<string, BrowserSource>();
  return (name) =>
    sources.get(name) ?? sources.set(name, new BrowserSource(profileNamed(name), host, extensions, prepare)).get(name)!;
}
