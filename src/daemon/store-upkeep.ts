import { sweepBatches } from '../engine/batches/control.ts';
import type { Services } from '../engine/services.ts';
import { ensureStoreIsWhole } from '../engine/store/repair.ts';
import { maintainStore, updateSearchIndex } from '../engine/store/upkeep.ts';
import { messageOf } from '../base/errors.ts';
import { panelIdOf } from '../contract/ids.ts';
import { membersOf, recall } from '../store/archive-read.ts';
import { keys } from '../store/keys.ts';

/** Repairs the store, archives and expires old rounds, and brings archived rounds back when another machine asks. */
export function startStoreUpkeep(services: Services): void {
  const { store, eventBus, machine, settings, log } = services;
  const warn = (error: unknown): void => log.warn(messageOf(error));

  async function maintainForever(): Promise<void> {
    await maintainStore(services)
      .then(({ expired }) => (expired > 0 ? sweepBatches(services) : undefined))
      .catch(warn);
    setTimeout(() => void maintainForever(), settings.reapSeconds * 1000);
  }

  /** Brings a round back to Redis with its panel. The round comes last, so whoever sees it finds the panel whole. */
  async function recallWithPanel(id: string): Promise<void> {
    const panelMembers = await membersOf(store, keys.index('panel', panelIdOf(id)));
    for (const one of [...panelMembers.filter((member) => member !== id), id]) await recall(store, one);
  }

  // The home notes which Redis it uses at each write. A Redis that it has only read from is noted here.
  ensureStoreIsWhole(services)
    .then(() => store.exists(keys.all, keys.runs()))
    .then((found) => found && store.home.remember())
    .catch(warn);
  void maintainForever();
  eventBus.listen((event) => {
    if (event.kind === 'resync') ensureStoreIsWhole(services).catch(warn);
    // Another machine may have deleted rounds, whose words must leave this one's disk too.
    if (event.kind === 'resync' && store.home.isShared && store.home.search.exists) updateSearchIndex(services);
    if (event.kind === 'recall' && event.machine === machine) recallWithPanel(event.recalled).catch(warn);
  });
}
