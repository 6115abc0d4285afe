import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { connectToHub } from '../src/browser/hub/client.ts';
import type { Services } from '../src/commands/context.ts';
import type { Tally } from '../src/contract/engine.ts';
import { messageOf } from '../src/contract/errors.ts';
import { deliver } from '../src/commands/files.ts';
import { roundsWithJob } from '../src/store/listing.ts';
import { enqueueJob } from '../src/store/queues.ts';
import { findRound } from '../src/store/records.ts';
import { deleteRound, expiredRounds, undeliveredRounds } from '../src/store/retention.ts';
import { forgetTab, listTabs } from '../src/store/tabs.ts';
import type { TabQueues } from './tab-queues.ts';

const EXPIRIES_A_RUN = 500;
const DAY_MS = 86_400_000;

const tally = (results: boolean[]): number => results.filter(Boolean).length;

/** Only reconciles. Looking at a page and finishing a round are always done by the round's own job. */
export class Reaper {
  private readonly closing = new Set<number>();

  constructor(
    private readonly services: Services,
    private readonly queues: TabQueues,
  ) {}

  async run(): Promise<Tally> {
    const [queued, delivered, tabsClosed, expired] = await Promise.all([
      this.queueOrphans(),
      this.deliverFiles(),
      this.closeIdleTabs(),
      this.expire(),
    ]);
    return { queued, delivered, tabs_closed: tabsClosed, expired };
  }

  async closeIdleTabs(): Promise<number> {
    const { store, machine } = this.services;
    const served = this.queues.served;
    const tabs = await listTabs(store, machine);
    // Late news can make us serve a tab that has already been closed.
    const strays = served.filter((tabId) => !tabs.some((tab) => tab.tabId === tabId));
    await Promise.all(strays.map((tabId) => this.queues.retire(tabId)));
    return tally(await Promise.all(tabs.map(({ tabId, roundId }) => this.closeIfIdle(tabId, roundId))));
  }

  private async closeIfIdle(tabId: number, roundId: string): Promise<boolean> {
    const { store, paths, machine, log, settings } = this.services;
    const round = (await findRound(store, roundId))?.round;
    if ((round?.holdsTab && round.tabId === tabId) || this.closing.has(tabId)) return false;
    this.closing.add(tabId);
    try {
      using hub = await connectToHub(paths.hubSocket, settings.pageSeconds * 1000);
      const { closed } = await hub.ask('Surf.close', { tabId });
      await this.queues.retire(tabId);
      await forgetTab(store, machine, tabId);
      return closed;
    } catch (error) {
      log.debug({ tabId }, `Cannot close the tab yet: ${messageOf(error)}`);
      return false;
    } finally {
      this.closing.delete(tabId);
    }
  }

  /** For a parked round, this queues its next look. */
  private async queueOrphans(): Promise<number> {
    const { store, machine } = this.services;
    const rounds = await roundsWithJob(store, machine);
    for (const { tabId } of rounds) this.queues.serve(tabId!);
    return tally(
      await Promise.all(rounds.map(async (round) => (await enqueueJob(store, round)) && round.step !== 'needsHuman')),
    );
  }

  private async deliverFiles(): Promise<number> {
    const { store, machine } = this.services;
    let delivered = 0;
    // Whoever waits for a round is told why its file cannot be written; here it is only tried again.
    for (const id of await undeliveredRounds(store, machine))
      delivered += await deliver(this.services, id).then(Number, () => 0);
    return delivered;
  }

  private async expire(): Promise<number> {
    const { store, machine, settings, paths } = this.services;
    const expired = await expiredRounds(store, machine, settings.retentionDays * DAY_MS, EXPIRIES_A_RUN);
    const remove = async (loaded: (typeof expired)[number]): Promise<boolean> => {
      await rm(join(paths.receipts, loaded.round.id), { recursive: true, force: true });
      return deleteRound(store, loaded);
    };
    return tally(await Promise.all(expired.map(remove)));
  }
}
