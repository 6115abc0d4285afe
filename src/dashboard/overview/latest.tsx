import type { ReactNode } from 'react';
import type { Overview } from '../engine/overview.ts';
import { useQuery } from '../engine/use-query.ts';
import { links } from '../route.ts';
import { StateBadge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { RoundLink } from '../ui/round-link.tsx';
import { Ago } from '../ui/time.tsx';

/**
 * The rows that this list shares with the tabs above: a quiet engine shows what it last did, a busy one what it does.
 */
const rowsBeside = (accounts: unknown[]): number => Math.max(6, 3 * accounts.length);

export function Latest({ overview: { tabs, accounts } }: { overview: Overview }): ReactNode {
  const rows = rowsBeside(accounts);
  const { data } = useQuery('rounds', { limit: rows });
  const others = (data && 'rounds' in data ? data.rounds : [])
    .filter(({ id }) => !tabs.some(({ round }) => round?.id === id))
    .slice(0, Math.max(0, rows - tabs.length));
  if (others.length === 0) return null;
  return (
    <Card title="Latest" aside={<a href={links.rounds()}>All rounds</a>}>
      <ul className="rows latest">
        {others.map((round) => (
          <li key={round.id}>
            <div>
              <StateBadge state={round.state} />
            </div>
            <div className="grow">
              <RoundLink round={round} />
            </div>
            <span className="figure muted">
              <Ago time={round.created_at} />
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}
