import { useEffect, type ReactNode } from 'react';
import { BatchesPage } from '../batches/list.tsx';
import { BatchPage } from '../batches/page.tsx';
import { useCell } from '../cell.ts';
import { connection, refreshEverything, watchChanges } from '../engine/changes.ts';
import { setClock } from '../engine/clock.ts';
import { OverviewContext } from '../engine/overview.ts';
import { useQuery } from '../engine/use-query.ts';
import { countNeedingPerson } from '../engine/waits.ts';
import { OverviewPage } from '../overview/page.tsx';
import { PanelPage } from '../panel/page.tsx';
import { RoundPage } from '../round/page.tsx';
import { RoundsPage } from '../rounds/page.tsx';
import { links, useRoute, type Route } from '../route.ts';
import { RunsPage } from '../runs/list.tsx';
import { RunPage } from '../runs/page.tsx';
import { TabPage } from '../tab/page.tsx';
import { ThreadsPage } from '../threads/list.tsx';
import { ThreadPage } from '../threads/page.tsx';
import { DialogOutlet } from '../ui/dialog.tsx';
import { Empty, FailureNotice } from '../ui/placeholders.tsx';
import { ToastOutlet } from '../ui/toast.tsx';
import { listenForShortcuts } from './shortcuts.tsx';
import { showInTabStrip } from './tab-title.ts';
import { TopBar } from './top-bar.tsx';

function View({ route }: { route: Route }): ReactNode {
  switch (route.view) {
    case 'overview':
      return <OverviewPage />;
    case 'rounds':
      return <RoundsPage filter={route.filter} before={route.before} />;
    case 'round':
      return <RoundPage key={route.id} id={route.id} />;
    case 'panel':
      return <PanelPage key={route.id} id={route.id} />;
    case 'threads':
      return <ThreadsPage filter={route.filter} before={route.before} />;
    case 'thread':
      return <ThreadPage key={`${route.id} ${route.at}`} id={route.id} at={route.at} />;
    case 'batches':
      return <BatchesPage />;
    case 'batch':
      return <BatchPage key={route.id} id={route.id} filter={route.filter} />;
    case 'runs':
      return <RunsPage filter={route.filter} before={route.before} />;
    case 'run':
      return <RunPage key={route.id} id={route.id} />;
    case 'tab':
      return <TabPage key={route.tabId} tabId={route.tabId} />;
    case 'unknown':
      return (
        <Empty title="There is no such page.">
          <a href={links.overview}>Go to the overview</a>
        </Empty>
      );
  }
}

export function App(): ReactNode {
  const route = useRoute();
  const stream = useCell(connection);
  const { data: overview, failure } = useQuery('overview', {});
  const needingPerson = overview ? countNeedingPerson(overview) : 0;
  const isAway = !!failure;

  useEffect(() => watchChanges(), []);
  useEffect(() => listenForShortcuts(), []);
  useEffect(() => overview && setClock(overview.now), [overview]);
  useEffect(() => showInTabStrip(needingPerson, isAway), [needingPerson, isAway]);

  return (
    <OverviewContext value={overview}>
      <TopBar view={route.view} connection={failure ? 'lost' : stream} needingPerson={needingPerson} />
      {failure && (
        <div className="outage">
          <FailureNotice failure={failure}>
            <div className="buttons">
              <button type="button" onClick={refreshEverything}>
                Try now
              </button>
            </div>
          </FailureNotice>
          <p className="muted">This page keeps trying.{overview && ' Below is the last that was known.'}</p>
        </div>
      )}
      <main className={failure ? 'stack stale' : 'stack'}>
        <View route={route} />
      </main>
      <DialogOutlet />
      <ToastOutlet />
    </OverviewContext>
  );
}
