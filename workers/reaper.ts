import { HOUR_MS } from '../src/base/time.ts';
import { connectToHub } from '../src/browser/hub/client.ts';
import type { Services } from '../src/engine/services.ts';
import type { ReapCounts } from '../src/contract/engine/operate.ts';
import { messageOf } from '../src/base/errors.ts';
import { localProfileNames } from '../src/home/profiles.ts';
import { allProviders } from '../src/providers/index.ts';
import { storeTime } from '../src/store/connection.ts';
import { roundsWithJob } from '../src/store/listing.ts';
import { enqueueJob } from '../src/store/queues.ts';
import { findRound } from '../src/store/records.ts';
import { borrowerOf, forgetTab, keptTabsUnusedSince, listTabs, stopKeeping, type TabEntry } from '../src/store/tabs.ts';
import type { TabQueues } from './tab-queues.ts';

const countTrue = (results: boolean[]): number => results.filter(Boolean).length;

/** Queues rounds that have no job, and closes idle tabs. Only a round's own job reads its page or finishes it. */
export class Reaper {
  private readonly closing = new Set<number>();

  constructor(
    private readonly services: Services,
    private readonly queues: TabQueues,
  ) {}

  async run(): Promise<ReapCounts> {
    const [queued, tabsClosed, keptClosed] = await Promise.all([
      this.queueOrphans(),
      this.closeIdleTabs(),
      this.closeKeptTabs(),
    ]);
    return { queued, tabs_closed: tabsClosed + keptClosed };
  }

  async closeIdleTabs(): Promise<number> {
    const { store } = this.services;
    const served = this.queues.served;
    const tabs = (
      await Promise.all(localProfileNames(this.services).map((profile) => listTabs(store, profile)))
    ).flat();
    // A late event can make us serve a tab that has already been closed.
    const strays = served.filter((tabId) => !tabs.some((tab) => tab.tabId === tabId));
    await Promise.all(strays.map((tabId) => this.queues.retire(tabId)));
    return countTrue(await Promise.all(tabs.map((tab) => this.closeIfIdle(tab))));
  }

  private async isInUse({ tabId, roundId, signIn }: TabEntry): Promise<boolean> {
    if (signIn) return Date.now() < signIn.until;
    const round = (await findRound(this.services.store, roundId!))?.round;
    return !!round?.holdsTab && round.tabId === tabId;
  }

  private async closeIfIdle(tab: TabEntry): Promise<boolean> {
    const { store, paths, log, settings } = this.services;
    const { tabId, profile, signIn } = tab;
    if ((await this.isInUse(tab)) || this.closing.has(tabId)) return false;
    this.closing.add(tabId);
    try {
      using hub = await connectToHub(paths.hubSocket, settings.pageSeconds * 1000);
      const closed = !signIn?.stays && (await hub.ask('Surf.close', { tabId })).closed;
      await this.queues.retire(tabId);
      await forgetTab(store, profile, tabId);
      return closed;
    } catch (error) {
      log.debug({ tabId }, `Cannot close the tab yet: ${messageOf(error)}`);
      return false;
    } finally {
      this.closing.delete(tabId);
    }
  }

  /** Closes kept tabs that are long unused. One that is in front or off the site is the user's, and is forgotten. */
  private async closeKeptTabs(): Promise<number> {
    const { store, paths, settings } = this.services;
    const since = (await storeTime(store)) - settings.tabIdleHours * HOUR_MS;
    let closed = 0;
    for (const profile of localProfileNames(this.services)) {
      for (const targetId of await keptTabsUnusedSince(store, profile, since)) {
        if (await borrowerOf(store, targetId)) continue;
        try {
          using hub = await connectToHub(paths.hubSocket, settings.pageSeconds * 1000);
          const origins = allProviders().flatMap((provider) => provider.origins);
          if ((await hub.ask('Surf.closeUnused', { profile, targetId, origins })).closed) closed++;
          await stopKeeping(store, profile, targetId);
        } catch (error) {
          this.services.log.debug(`Cannot close a kept tab yet: ${messageOf(error)}`);
        }
      }
    }
    return closed;
  }

  /** Queues a job for each round that lacks one. For a parked round, that is its next check of the page. */
  private async queueOrphans(): Promise<number> {
    const { store } = this.services;
    const rounds = await roundsWithJob(store, ...localProfileNames(this.services));
    for (const { tabId } of rounds) this.queues.serve(tabId!);
    return countTrue(
      await Promise.all(rounds.map(async (round) => (await enqueueJob(store, round)) && round.step !== 'needsHuman')),
    );
  }
}
