import type { Services } from '../engine/services.ts';
import { ensureStoreIsWhole } from '../engine/store/repair.ts';
import { maintainStore } from '../engine/store/upkeep.ts';
import { messageOf } from '../base/errors.ts';
import { panelIdOf } from '../contract/ids.ts';
import { membersOf, recall } from '../store/archive-read.ts';
import { keys } from '../store/keys.ts';

/** Keeps Redis whole and small, and gives other machines what they ask for from this home's archive. */
export function keepStoreTended(services: Services): void {
  const { store, eventBus, machine, settings, log } = services;
  const warn = (error: unknown): void => log.warn(messageOf(error));

  async function tendForever(): Promise<void> {
    await maintainStore(services).catch(warn);
    setTimeout(() => void tendForever(), settings.reapSeconds * 1000);
  }

  /** Brings a round back to Redis with its panel. The round comes last, so whoever sees it finds the panel whole. */
  async function handOver(id: string): Promise<void> {
    const panelMembers = await membersOf(store, keys.index('panel', panelIdOf(id)));
    for (const one of [...panelMembers.filter((member) => member !== id), id]) await recall(store, one);
  }

  // Each write notes which Redis the home uses, but one that is only read from is its store too.
  ensureStoreIsWhole(services)
    .then(() => store.exists(keys.all, keys.runs()))
    .then((found) => found && store.home.remember())
    .catch(warn);
  void tendForever();
  eventBus.listen((item) => {
    if (item.kind === 'resync') ensureStoreIsWhole(services).catch(warn);
    if (item.kind === 'recall' && item.machine === machine) handOver(item.recalled).catch(warn);
  });
}
