import { setTimeout as sleep } from 'node:timers/promises';
import type { Hub } from '../browser/hub/hub.ts';
import type { BrowserSource } from '../browser/links/browser-source.ts';
import { hasPort } from '../browser/links/managed/running.ts';
import { hasTabsInUse, hasUnfinishedRounds, roundsHarmedByRestart } from '../engine/browsers/needs.ts';
import type { Services } from '../engine/services.ts';
import { localProfileNames } from '../home/profiles.ts';

/** A browser is checked about this often in its idle time, and no more often than the reaper runs. */
const CHECKS = 20;

/**
 * Quits a managed browser that nothing needs: on macOS it would take the links that the user opens. One that an earlier
 * version started is quit as soon as that harms nothing. Either starts again when it is next needed.
 */
class IdleWatch {
  /** Added up from the pauses between checks, so that the machine's sleep is not idle time. */
  private idleSeconds = 0;
  isOutdated = false;
  private last = { activity: '', urls: '' };

  constructor(
    private readonly services: Services,
    private readonly browser: BrowserSource,
  ) {}

  async check(pauseSeconds: number): Promise<void> {
    const { settings, store, log } = this.services;
    const { browser } = this;
    const { managed, profile } = browser;
    const { running, isOutdated } = managed;
    this.isOutdated = isOutdated;
    if (!running || running.link === 'none') {
      this.idleSeconds = 0;
      const hasLapsed = (): boolean => managed.running?.link === 'none' && !managed.signInHold;
      if (settings.browserIdleMinutes > 0 && hasLapsed())
        await browser.change(async () => hasLapsed() && managed.quit());
      return;
    }
    if (!isOutdated && (hasPort(running) || settings.browserIdleMinutes === 0)) return;
    const link = browser.connected ?? (await browser.link());

    // A change of address shows a person at work in it.
    const wasUsed = this.activity() !== this.last.activity || link.cdp.busy;
    const uses = browser.uses;
    const { targetInfos } = await link.cdp.call('Target.getTargets', { filter: [{ type: 'page' }] });
    const urls = targetInfos.map(({ url }) => url).join();
    const isNeeded = async (): Promise<boolean> =>
      (isOutdated
        ? (await roundsHarmedByRestart(store, profile.name)).length > 0
        : await hasUnfinishedRounds(store, profile.name)) || hasTabsInUse(this.services, profile.name, link);
    const isIdle = !(await isNeeded()) && !wasUsed && urls === this.last.urls && browser.uses === uses;
    this.last = { activity: this.activity(), urls };
    this.idleSeconds = isIdle ? this.idleSeconds + pauseSeconds : 0;
    const isDue = isOutdated || this.idleSeconds >= settings.browserIdleMinutes * 60;
    if (!isIdle || !isDue) return;

    await browser.change(async () => {
      if ((await isNeeded()) || browser.uses !== uses || link.cdp.ended.aborted) return;
      log.info(
        { profile: profile.name },
        `Quitting a browser that is ${isOutdated ? "an earlier version's" : 'idle'}.`,
      );
      await managed.quit();
    });
  }

  /** Changes whenever anything asks for the link or hears from the browser. */
  private activity(): string {
    return `${this.browser.uses} ${this.browser.connected?.cdp.received}`;
  }
}

export async function quitIdleBrowsers(services: Services, hub: Hub): Promise<never> {
  const { settings, store, log } = services;
  const watches = new Map<string, IdleWatch>();
  const usualPause = Math.max(
    settings.reapSeconds,
    Math.min(60, (settings.browserIdleMinutes * 60 || Infinity) / CHECKS),
  );
  for (let pause = settings.reapSeconds; ;) {
    await sleep(pause * 1000);
    for (const name of store.status === 'ready' ? localProfileNames(services) : []) {
      const browser = hub.browserOf(name);
      if (browser.profile.kind !== 'managed') continue;
      if (!watches.has(name)) watches.set(name, new IdleWatch(services, browser));
      await watches
        .get(name)!
        .check(pause)
        .catch((err: unknown) => log.debug({ err, profile: name }, 'Cannot tell whether the browser is idle.'));
    }
    pause = [...watches.values()].some(({ isOutdated }) => isOutdated) ? settings.reapSeconds : usualPause;
  }
}
