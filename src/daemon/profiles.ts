import { Extensions } from '../browser/links/extension/extensions.ts';
import { Hub } from '../browser/hub/hub.ts';
import { linkTimes } from '../browser/links/link.ts';
import { browserSources } from '../browser/links/browser-source.ts';
import type { Services } from '../engine/services.ts';
import { accountsOf, announcePresence, PRESENCE_EVERY_MS, renewPresence } from '../engine/fleet.ts';
import { localProfile, localProfileNames } from '../home/profiles.ts';
import type { EngineEvent } from '../store/event-bus.ts';
import { tabRegistry } from '../store/tabs.ts';
import { Admission } from './admission.ts';
import { followExtensions } from './extensions.ts';

/** A newly queued round may name several profiles, of which its news names only the first. */
function bearsOn(item: EngineEvent, accounts: string[]): boolean {
  if (!('account' in item)) return false;
  const isQueued = item.kind === 'change' && item.change.state === 'queued';
  return accounts.includes(item.account) || (isQueued && accounts[0]!.endsWith(item.account.replace(/^[^/]*/, '')));
}

/** Puts this machine's browsers to work: the hub to their tabs, an admission for each account, and word of them in Redis. */
export function serveProfiles(services: Services): Hub {
  const { settings, paths, store, eventBus, machine, log } = services;
  const extensions = new Extensions(paths, linkTimes(settings));
  const browserOf = browserSources((name) => localProfile(services, name), settings, extensions);
  const hub = new Hub(browserOf, extensions, tabRegistry(store), {
    owner: machine,
    pageMs: settings.pageSeconds * 1000,
    log,
  });
  const admissions = new Map<string, Admission>();

  function admitForNewAccounts(): void {
    for (const profile of localProfileNames(services)) {
      for (const account of accountsOf(profile).filter((name) => !admissions.has(name))) {
        const admission = new Admission(services, hub, profile, account);
        admissions.set(account, admission);
        void admission.run();
      }
    }
  }

  eventBus.listen((item) => {
    if (item.kind === 'resync') void announcePresence(services, hub);
    if (item.kind === 'account' || ('account' in item && !admissions.has(item.account))) admitForNewAccounts();
    for (const [account, admission] of admissions)
      if (bearsOn(item, [account, ...admission.sameLoginAccounts])) admission.changed.ring();
  });
  // Ahead of any command on the same connection, so that the first one already finds this machine listed.
  void renewPresence(services, hub);
  if (settings.redisUrl)
    setInterval(() => store.status === 'ready' && void renewPresence(services, hub), PRESENCE_EVERY_MS);
  followExtensions(services, hub);
  return hub;
}
