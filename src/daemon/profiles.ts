import { Extensions } from '../browser/links/extension/extensions.ts';
import { Hub } from '../browser/hub/hub.ts';
import { restoreGuards } from '../browser/hub/policy/guarded-tabs.ts';
import { SavedGuards } from '../browser/hub/policy/saved-guards.ts';
import { approvalDialog } from '../browser/links/given-browser.ts';
import { linkTimes } from '../browser/links/link.ts';
import { browserSources } from '../browser/links/browser-source.ts';
import type { Services } from '../engine/services.ts';
import { accountsOf, announcePresence, PRESENCE_EVERY_MS, renewPresence } from '../engine/fleet.ts';
import { localProfile, localProfileNames } from '../home/profiles.ts';
import { freesNothing, type EngineEvent } from '../store/event-bus.ts';
import { tabRegistry } from '../store/tabs.ts';
import { Admission } from './admission.ts';
import { followExtensions } from './extensions.ts';
import { quitIdleBrowsers } from './idle-browsers.ts';
import { listenPrivately } from '../home/listener.ts';

/** Whether an event concerns these accounts. A new round may name several profiles, but its event names only the first. */
function concernsAccounts(event: EngineEvent, accounts: string[]): boolean {
  if (!('account' in event) || freesNothing(event)) return false;
  const isQueued = event.kind === 'change' && event.change.state === 'queued';
  return accounts.includes(event.account) || (isQueued && accounts[0]!.endsWith(event.account.replace(/^[^/]*/, '')));
}

/** Starts the hub for this machine's browsers and an admission loop for each account, and lists the profiles in Redis. */
export function serveProfiles(services: Services): Hub {
  const { settings, paths, store, eventBus, machine, log } = services;
  const extensions = new Extensions(paths, linkTimes(settings));
  const browserOf = browserSources(
    (name) => localProfile(services, name),
    { paths, settings, listen: (path, accept) => void listenPrivately(path, accept, log) },
    extensions,
    ({ cdp }, profile) =>
      restoreGuards(cdp, new SavedGuards(paths, profile)).catch((err: unknown) =>
        log.warn({ err }, 'The guards of tabs could not be restored.'),
      ),
  );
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

  eventBus.listen((event) => {
    if (event.kind === 'resync') void announcePresence(services, hub);
    if (event.kind === 'account' || ('account' in event && !admissions.has(event.account))) admitForNewAccounts();
    if (event.kind === 'change') admissions.get(event.account)?.warmTabs.onChange(event.change);
    // The account has been paused or resumed, or has another login.
    if (event.kind === 'account') admissions.get(event.account)?.warmTabs.clear();
    for (const [account, admission] of admissions)
      if (concernsAccounts(event, [account, ...admission.sameLoginAccounts])) admission.changed.ring();
  });
  for (const change of ['opened', 'closed'] as const)
    approvalDialog.on(change, () => void announcePresence(services, hub));
  // This write precedes any command's on the same connection, so the first command already finds this machine listed.
  void renewPresence(services, hub);
  if (settings.redisUrl)
    setInterval(() => store.status === 'ready' && void renewPresence(services, hub), PRESENCE_EVERY_MS);
  followExtensions(services, hub);
  // A tab that the last daemon guarded must not wait for its next command.
  for (const profile of localProfileNames(services))
    if (new SavedGuards(paths, profile).all.length > 0 && browserOf(profile).isRunning)
      browserOf(profile)
        .link()
        .catch(() => {});
  void quitIdleBrowsers(services, hub);
  return hub;
}
