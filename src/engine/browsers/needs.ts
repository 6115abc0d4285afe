import type { Round } from '../../../machines/round/record.ts';
import type { Link } from '../../browser/links/link.ts';
import { readAccount } from '../../store/accounts.ts';
import type { Store } from '../../store/connection.ts';
import { listRounds, roundsWithJob } from '../../store/listing.ts';
import { findRound } from '../../store/records.ts';
import { bindings } from '../../store/sessions.ts';
import { keptTabsUnusedSince, listTabs } from '../../store/tabs.ts';
import { accountsOf } from '../fleet.ts';
import type { Services } from '../services.ts';

/* What a profile's browser is needed for. These read only the store and a given link, so they can run in a `change`. */

/** Whether the round is parked, and would go on in a new tab as well as in its own. */
const canChangeTab = ({ step, sent, conversation, request }: Round): boolean =>
  step === 'needsHuman' && !request.tab && (sent === 'no' || (sent === 'yes' && !!conversation));

/** The ids of the rounds that a restart of the browser could harm: those that depend on a tab that is open now. */
export async function roundsHarmedByRestart(store: Store, profile: string): Promise<string[]> {
  const owners = (await listTabs(store, profile)).flatMap(({ roundId }) => roundId ?? []);
  const holding = (await Promise.all(owners.map((id) => findRound(store, id)))).flatMap((found) => found?.round ?? []);
  const queued = await listRounds(store, { state: 'queued' }, 0, Infinity);
  return [
    ...holding.filter((round) => round.holdsTab && !canChangeTab(round)),
    ...queued.filter(({ request }) => request.tab && request.profile === profile),
  ].map(({ id }) => id);
}

export async function hasUnfinishedRounds(store: Store, profile: string): Promise<boolean> {
  const accounts = await Promise.all(accountsOf(profile).map((account) => readAccount(store, account)));
  return accounts.some(({ queued }) => queued > 0) || (await roundsWithJob(store, profile)).length > 0;
}

/** Whether a tab is open that somebody will come back to: a session's, a named one, a kept one, or one for signing in. */
export async function hasTabsInUse(services: Services, profile: string, { cdp }: Link): Promise<boolean> {
  const { store } = services;
  const [{ targetInfos }, own, kept, ...bound] = await Promise.all([
    cdp.call('Target.getTargets', { filter: [{ type: 'page' }] }),
    listTabs(store, profile),
    keptTabsUnusedSince(store, profile, Number.MAX_SAFE_INTEGER),
    bindings(services, 'sessions').all(),
    bindings(services, 'tab-names').all(),
  ]);
  const wanted = new Set([...kept, ...bound.flat().map(([, { targetId }]) => targetId)]);
  return own.some(({ signIn }) => signIn) || targetInfos.some(({ targetId }) => wanted.has(targetId));
}
