import type { ReactNode } from 'react';
import type { Overview, TabView } from '../engine/overview.ts';
import { plural, sum, words } from '../format.ts';
import { links } from '../route.ts';
import { Badge, stepTone } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { CommandLine } from '../ui/copy.tsx';
import { Empty } from '../ui/placeholders.tsx';
import { RoundLink } from '../ui/round-link.tsx';
import { Elapsed } from '../ui/time.tsx';

function Row({ tab: { tab_id, round, profile, holder_pid, epoch, queued, takes_input } }: { tab: TabView }): ReactNode {
  return (
    <tr>
      <td>
        {round ? <Badge tone={stepTone(round.step)}>{words(round.step)}</Badge> : <Badge tone="idle">sign-in</Badge>}
      </td>
      <td>
        {round ? <RoundLink round={round} /> : <span className="medium">Open for signing in</span>}
        <p className="facts">
          <span>
            {profile}, tab {tab_id}
          </span>
          {!!round?.chars && <span>{plural(round.chars, 'char')} so far</span>}
          {takes_input && <a href={links.tab(tab_id)}>View live</a>}
        </p>
      </td>
      <td className="wide-only small">
        {holder_pid === null ? <span className="muted">none</span> : `worker ${holder_pid}`}
        {epoch > 0 && <p className="muted">epoch {epoch}</p>}
      </td>
      <td className="wide-only figure muted">{queued}</td>
      <td className="figure">{round && <Elapsed from={round.created_at} to={round.ended_at} />}</td>
    </tr>
  );
}

function FirstSteps(): ReactNode {
  return (
    <Empty title="No rounds yet.">
      <p>
        Sign in to an account, then press <kbd>n</kbd> for a new round, or run:
      </p>
      <CommandLine line='surf ask "Name three uses of a Bloom filter"' />
    </Empty>
  );
}

export function Tabs({ overview: { tabs, counts } }: { overview: Overview }): ReactNode {
  if (tabs.length === 0) {
    const isNew = sum(Object.values(counts)) === 0;
    return <Card title="Tabs">{isNew ? <FirstSteps /> : <Empty title="Nothing is running." />}</Card>;
  }
  return (
    <Card title="Tabs" aside={`${tabs.length} in use`}>
      <table className="round-table">
        <thead>
          <tr>
            <th className="state">Step</th>
            <th>Round</th>
            <th className="wide-only name">Lease</th>
            <th className="wide-only figure brief">Queue</th>
            <th className="figure">Age</th>
          </tr>
        </thead>
        <tbody>
          {tabs.map((tab) => (
            <Row key={tab.tab_id} tab={tab} />
          ))}
        </tbody>
      </table>
    </Card>
  );
}
