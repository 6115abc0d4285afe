import { stateOf } from '../../machines/round/state.ts';
import type { Connected } from '../browser/links/extension/extensions.ts';
import type { Hub } from '../browser/hub/hub.ts';
import type { Services } from '../engine/services.ts';
import { announcePresence } from '../engine/fleet.ts';
import type { RunningRound } from '../contract/extension-protocol.ts';
import { extensionProfiles } from '../home/extension.ts';
import type { Store } from '../store/connection.ts';
import { findRound } from '../store/records.ts';
import { listTabs, tabRegistry } from '../store/tabs.ts';

async function runningRounds(store: Store, { profile, run }: Connected): Promise<RunningRound[]> {
  const rounds = (await listTabs(store, profile)).map(async ({ tabId, roundId }): Promise<RunningRound[]> => {
    const round = roundId === null ? undefined : (await findRound(store, roundId))?.round;
    if (!round?.holdsTab || round.tabId !== tabId) return [];
    const { label, title } = round.request;
    const targetId = (await tabRegistry(store).targetOf(tabId, run)) ?? null;
    return [{ id: round.id, title: label ?? title, state: stateOf(round), targetId }];
  });
  return (await Promise.all(rounds)).flat();
}

/** Updates a profile's status when its extension connects or goes, and sends an open popup its running rounds. */
export function followExtensions(services: Services, hub: Hub): void {
  const { store, paths, log } = services;

  /** Tries the profile's link, which sets or clears its trouble, and announces the result. */
  function checkLink(profile: string): void {
    const announce = (): Promise<void> => announcePresence(services, hub);
    void hub.browserOf(profile).link().then(announce, announce);
  }

  hub.extensions.on('connected', (link) => {
    const { profile, build } = link;
    log.info({ profile, build }, 'An extension has connected.');
    checkLink(profile);
    const show = (rounds: RunningRound[]): void => link.cdp.tell('Surf.show', { profile, rounds });
    show([]);
    link.onPopupOpen(() => store.status === 'ready' && void runningRounds(store, link).then(show));
  });
  hub.extensions.on('lost', ({ profile, cdp }) => {
    log.warn({ profile }, String(cdp.ended.reason));
    checkLink(profile);
  });
  extensionProfiles(paths).forEach(checkLink);
}
