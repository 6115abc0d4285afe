import type { ReactNode } from 'react';
import { useOverview } from '../engine/overview.ts';
import { isFirstUse } from '../engine/standing.ts';
import { Loading } from '../ui/placeholders.tsx';
import { Accounts } from './accounts.tsx';
import { Attention } from './attention.tsx';
import { Durations, Failures, Throughput } from './charts.tsx';
import { Counts } from './counts.tsx';
import { Latest } from './latest.tsx';
import { Machines } from './machines.tsx';
import { Sites } from './sites.tsx';
import { Tabs } from './tabs.tsx';

export function OverviewPage(): ReactNode {
  const overview = useOverview();
  if (!overview) return <Loading />;
  return (
    <>
      <h1 className="unseen">Overview</h1>
      <Attention overview={overview} />
      {isFirstUse(overview) && <Sites overview={overview} />}
      <Counts counts={overview.counts} />
      <div className="columns level">
        <div className="stack">
          <Tabs overview={overview} />
          <Latest overview={overview} />
        </div>
        <div className="stack">
          <Accounts overview={overview} />
          <Machines overview={overview} />
        </div>
      </div>
      {!isFirstUse(overview) && <Sites overview={overview} />}
      <div className="thirds">
        <Throughput hours={overview.hours} />
        <Durations durations={overview.durations} />
        <Failures codes={overview.codes} />
      </div>
    </>
  );
}
