import type { ReactNode } from 'react';
import type { RoundView } from '../../contract/rounds/views.ts';
import { ActionButtons } from '../actions/action.tsx';
import { remediesForRound } from '../actions/remedies.tsx';
import { roundActions } from '../actions/round-actions.tsx';
import { useOverview } from '../engine/overview.ts';
import { useQuery } from '../engine/use-query.ts';
import { StateBadge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { RoundLink } from '../ui/round-link.tsx';
import { StatusNotice } from '../ui/status-notice.tsx';

/** The round that a run waits for: why it stands still, and its own remedies. */
export function AwaitedRound({ id }: { id: string }): ReactNode {
  const overview = useOverview();
  const round = useQuery('status', { id }).data as RoundView | undefined;
  if (!round) return null;
  // The run's own Cancel stops its round too.
  const remedies = round.error
    ? roundActions(
        { ...round, actions: round.actions?.filter((one) => one !== 'cancel' && one !== 'follow') },
        overview,
      )
    : remediesForRound(round, overview);
  return (
    <Card title="It waits for this round" className="awaited" aside={<StateBadge state={round.state} />}>
      <div className="line wrapping">
        <div className="grow">
          <RoundLink round={round} />
          <p className="facts">
            {round.profile}/{round.provider}
          </p>
        </div>
        <ActionButtons actions={remedies} urgent />
      </div>
      <StatusNotice of={round} />
    </Card>
  );
}
