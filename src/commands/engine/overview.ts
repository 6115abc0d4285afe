import { iso } from '../../base/time.ts';
import type { OutputOf } from '../../contract/index.ts';
import { allAccounts, viewAccountsInUse } from '../../engine/sites/accounts.ts';
import { providerNames } from '../../providers/index.ts';
import { storeTime, type Store } from '../../store/connection.ts';
import { listRounds } from '../../store/listing.ts';
import { readTabQueue } from '../../store/queues.ts';
import { findRound } from '../../store/records.ts';
import { countCodes, countEndingsByHour, countRounds, latestCaptured } from '../../store/statistics.ts';
import { listTabs, tabRegistry, type TabEntry } from '../../store/tabs.ts';
import type { Handler } from '../../engine/services.ts';
import { viewFleet } from '../../engine/fleet.ts';
import { listRuns } from '../../store/runs.ts';
import { viewRounds } from '../../engine/rounds/view.ts';
import { viewRun } from '../../engine/workflows/view.ts';

type TabView = OutputOf<'overview'>['tabs'][number];

async function viewTab(store: Store, { tabId, profile, roundId }: TabEntry, local: boolean): Promise<TabView[]> {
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
      takes_input: local && (round?.state ?? 'needs_human') === 'needs_human',
      epoch,
      holder_pid: holderPid,
      queued: waiting,
    },
  ];
}

const overview: Handler<'overview'> = async (_, call) => {
  const { store } = call;
  const [now, fleet] = await Promise.all([storeTime(store), viewFleet(call)]);
  const tabsIn = async ({ name, local }: (typeof fleet.profiles)[number]): Promise<TabView[]> =>
    (await Promise.all((await listTabs(store, name)).map((tab) => viewTab(store, tab, local)))).flat();
  const [counts, codes, parked, parkedRuns, accounts, tabs, hours, captured] = await Promise.all([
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
  ]);
  return {
    now: iso(now),
    counts,
    codes,
    needs_human: parked,
    runs_needing_human: parkedRuns,
    providers: providerNames(),
    accounts,
    tabs: tabs.flat().toSorted((one, other) => one.tab_id - other.tab_id),
    ...fleet,
    hours: hours.map((hour) => ({ ...hour, from: iso(hour.from) })),
    durations: captured.map(({ id, endedAt, acceptedAt, createdAt }) => ({
      id,
      ended_at: iso(endedAt!),
      ms: endedAt! - (acceptedAt ?? createdAt),
    })),
  };
};

export const overviewHandlers = { overview };
