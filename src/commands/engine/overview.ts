import { iso, withTimeout } from '../../base/time.ts';
import type { OutputOf } from '../../contract/index.ts';
import { allAccounts, viewAccountsInUse } from '../../engine/sites/accounts.ts';
import { defaultProfileNames, profileNamesIn } from '../../home/profiles.ts';
import { askDefaultsOf } from '../../home/settings.ts';
import { allProviders, providerNames } from '../../providers/index.ts';
import { storeTime } from '../../store/connection.ts';
import { listRounds } from '../../store/listing.ts';
import { readTabQueue } from '../../store/queues.ts';
import { findRound } from '../../store/records.ts';
import { readSignIns } from '../../store/sign-ins.ts';
import { countCodes, countEndingsByHour, countRounds, latestCaptured } from '../../store/statistics.ts';
import { listTabs, tabRegistry, type TabEntry } from '../../store/tabs.ts';
import type { Call, Handler } from '../../engine/services.ts';
import { viewFleet } from '../../engine/fleet.ts';
import { listRuns } from '../../store/runs.ts';
import { viewRounds } from '../../engine/rounds/view.ts';
import { viewRun } from '../../engine/workflows/view.ts';

type TabView = OutputOf<'overview'>['tabs'][number];

/** How long the overview waits for a browser, which may be frozen. */
const BROWSER_MS = 1000;

/** Whether a tab of this machine's is known to be closed. It never connects to a browser, which could ask the person. */
async function isClosed({ hub }: Call, { tabId, profile }: TabEntry): Promise<boolean> {
  const { connected, isRunning, trouble } = hub.browserOf(profile);
  if (!connected) return !isRunning || !!trouble;
  return withTimeout(BROWSER_MS, 'The browser', hub.tabs.find(tabId)).then(
    (found) => !found,
    () => false,
  );
}

async function viewTab(call: Call, tab: TabEntry, local: boolean): Promise<TabView[]> {
  const { store } = call;
  const { tabId, profile, roundId, signIn } = tab;
  if (signIn && local && (await isClosed(call, tab))) return [];
  const [loaded, epoch, { holderPid, waiting }] = await Promise.all([
    roundId === null ? undefined : findRound(store, roundId),
    tabRegistry(store).epochOf(tabId),
    readTabQueue(store, tabId),
  ]);
  // A tab that its round no longer holds is about to be closed.
  if (roundId !== null && !(loaded?.round.holdsTab && loaded.round.tabId === tabId)) return [];
  const [round = null] = await viewRounds(store, loaded ? [loaded.round] : []);
  return [
    {
      tab_id: tabId,
      profile,
      local,
      round,
      sign_in_to: signIn?.provider,
      takes_input: local && (round?.state ?? 'needs_human') === 'needs_human',
      epoch,
      holder_pid: holderPid,
      queued: waiting,
    },
  ];
}

function defaultProfileOf(call: Call): string | undefined {
  const [named] = profileNamesIn(call.settings.profile);
  const [own, another] = defaultProfileNames(call);
  return named ?? (another ? undefined : own);
}

const overview: Handler<'overview'> = async (_, call) => {
  const { store } = call;
  const [now, fleet] = await Promise.all([storeTime(store), viewFleet(call)]);
  const tabsIn = async ({ name, local }: (typeof fleet.profiles)[number]): Promise<TabView[]> =>
    (await Promise.all((await listTabs(store, name)).map((tab) => viewTab(call, tab, local)))).flat();
  const [counts, codes, parked, parkedRuns, accounts, tabs, hours, captured, signIns] = await Promise.all([
    countRounds(store),
    countCodes(store),
    listRounds(store, { state: 'needs_human' }, 0, 50).then((rounds) => viewRounds(store, rounds)),
    listRuns(store, { state: 'needs_human' }, 50).then((runs) =>
      Promise.all(runs.map(({ run }) => viewRun(call, run))),
    ),
    allAccounts(store).then((all) => viewAccountsInUse(store, all)),
    Promise.all(fleet.profiles.map(tabsIn)),
    countEndingsByHour(store, now, 24),
    latestCaptured(store, 40),
    readSignIns(store),
  ]);
  return {
    now: iso(now),
    counts,
    codes,
    needs_human: parked,
    runs_needing_human: parkedRuns,
    providers: providerNames(),
    // A damaged config.json must not blank the dashboard.
    default_provider: (await askDefaultsOf(call.paths.home).catch(() => call.settings)).provider,
    sites: allProviders().map(({ name, title, newChatUrl: url, abilities, page }) => ({
      name,
      title,
      url,
      abilities: [...abilities],
      efforts: abilities.includes('effort') ? Object.keys(page.picker.efforts) : [],
    })),
    sign_ins: signIns,
    accounts,
    tabs: tabs.flat().toSorted((one, other) => one.tab_id - other.tab_id),
    ...fleet,
    default_profile: defaultProfileOf(call),
    hours: hours.map((hour) => ({ ...hour, from: iso(hour.from) })),
    durations: captured.map(({ id, endedAt, acceptedAt, createdAt }) => ({
      id,
      ended_at: iso(endedAt!),
      ms: endedAt! - (acceptedAt ?? createdAt),
    })),
  };
};

export const overviewHandlers = { overview };
