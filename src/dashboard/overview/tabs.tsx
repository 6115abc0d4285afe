import type { ReactNode } from 'react';
import type { Overview, TabView } from '../engine/overview.ts';
import { isFirstUse } from '../engine/standing.ts';
import { plural, words } from '../format.ts';
import { links } from '../route.ts';
import { Badge, stepTone } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { CommandLine } from '../ui/copy.tsx';
import { Empty } from '../ui/placeholders.tsx';
import { RoundLink } from '../ui/round-link.tsx';
import { SiteTitles } from '../ui/site-titles.tsx';
import { Table, type Column } from '../ui/table.tsx';
import { Elapsed } from '../ui/time.tsx';
import { may } from '../engine/api.ts';

const step = ({ round }: TabView): ReactNode =>
  round ? <Badge tone={stepTone(round.step)}>{words(round.step)}</Badge> : <Badge tone="idle">sign-in</Badge>;

const purpose = ({ tab_id, round, profile, sign_in_to, takes_input }: TabView): ReactNode => (
  <>
    {round ? (
      <RoundLink round={round} />
    ) : (
      <span className="medium">Open for signing in to {sign_in_to && <SiteTitles names={[sign_in_to]} />}</span>
    )}
    <p className="facts">
      <span>
        {profile}, tab {tab_id}
      </span>
      {!!round?.chars && <span>{plural(round.chars, 'char')} so far</span>}
      {takes_input && may('full') && <a href={links.tab(tab_id)}>View live</a>}
    </p>
  </>
);

const lease = ({ holder_pid, epoch }: TabView): ReactNode => (
  <>
    {holder_pid === null ? <span className="muted">none</span> : `worker ${holder_pid}`}
    {epoch > 0 && <p className="muted">epoch {epoch}</p>}
  </>
);

const age = ({ round }: TabView): ReactNode => round && <Elapsed from={round.created_at} to={round.ended_at} />;

const columns: Column<TabView>[] = [
  { title: 'Step', className: 'state', cell: step },
  { title: 'Round', cell: purpose },
  { title: 'Lease', className: 'wide-only name small', cell: lease },
  { title: 'Queue', className: 'wide-only figure brief muted', cell: ({ queued }) => queued },
  { title: 'Age', className: 'figure', cell: age },
];

function FirstSteps(): ReactNode {
  return (
    <Empty title="No rounds yet.">
      <p>
        Sign in to a site, then press <kbd>n</kbd> for a new round, or run:
      </p>
      <CommandLine line='surf ask "Name three uses of a Bloom filter"' />
    </Empty>
  );
}

export function Tabs({ overview }: { overview: Overview }): ReactNode {
  const { tabs } = overview;
  if (tabs.length === 0) {
    return (
      <Card title="Tabs">
        {isFirstUse(overview) && may('rounds') ? <FirstSteps /> : <Empty title="Nothing is running." />}
      </Card>
    );
  }
  return (
    <Card title="Tabs" aside={`${tabs.length} in use`}>
      <Table columns={columns} rows={tabs} keyOf={({ tab_id }) => tab_id} />
    </Card>
  );
}
