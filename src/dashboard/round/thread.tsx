import type { ReactNode } from 'react';
import type { RoundView } from '../../contract/rounds/views.ts';
import { useQuery } from '../engine/use-query.ts';
import { links } from '../route.ts';
import { StateBadge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { RoundLink } from '../ui/round-link.tsx';

function Relative({ kind, round }: { kind: string; round: RoundView }): ReactNode {
  return (
    <li>
      <span className="muted small kind">{kind}</span>
      <div className="grow">
        <RoundLink round={round} />
      </div>
      <StateBadge state={round.state} />
    </li>
  );
}

function Parent({ id }: { id: string }): ReactNode {
  const { data, failure } = useQuery('status', { id }, (changed) => changed === id);
  if (data && 'state' in data) return <Relative kind="Parent" round={data} />;
  return failure?.code === 'unknown_round' && <li className="muted">Its parent, {id}, is no longer stored.</li>;
}

export function Thread({ round, followUps }: { round: RoundView; followUps: RoundView[] }): ReactNode {
  return (
    <Card title="Thread" aside={<a href={links.thread(round.id, round.id)}>Read the whole thread</a>}>
      <ul className="rows">
        {round.parent_id && <Parent id={round.parent_id} />}
        {followUps.map((followUp) => (
          <Relative key={followUp.id} kind="Follow-up" round={followUp} />
        ))}
      </ul>
    </Card>
  );
}
