import type { ReactNode } from 'react';
import type { RoundView } from '../../contract/views.ts';
import { links } from '../route.ts';
import { StateBadge, tones } from '../ui/badge.tsx';
import { RoundLink } from '../ui/round-link.tsx';
import { Ago, Elapsed } from '../ui/time.tsx';

function Row({ round }: { round: RoundView }): ReactNode {
  const { state, label, error, waiting } = round;
  const reason = state === 'cancelled' ? undefined : (error ?? waiting);
  return (
    <tr>
      <td>
        <StateBadge state={state} />
      </td>
      <td>
        <RoundLink round={round} />
        {reason && (
          <p className="muted clipped small" title={reason.message}>
            <code className={`toned ${tones[state]}`}>{reason.code}</code> {reason.message}
          </p>
        )}
      </td>
      <td className="wide-only clipped">
        {round.panel_id && (
          <a className="tag" href={links.round(round.panel_id)}>
            panel
          </a>
        )}{' '}
        {label && (
          <a className="tag" href={links.rounds({ label })}>
            {label}
          </a>
        )}
      </td>
      <td className="wide-only clipped muted">
        {round.profile}/{round.provider}
      </td>
      <td className="wide-only figure">
        <Elapsed from={round.created_at} to={round.ended_at} />
      </td>
      <td className="figure muted">
        <Ago time={round.created_at} />
      </td>
    </tr>
  );
}

export function RoundTable({ rounds }: { rounds: RoundView[] }): ReactNode {
  return (
    <table className="round-table">
      <thead>
        <tr>
          <th className="state">State</th>
          <th>Prompt</th>
          <th className="wide-only name">Label</th>
          <th className="wide-only name">Account</th>
          <th className="wide-only figure">Took</th>
          <th className="figure">Created</th>
        </tr>
      </thead>
      <tbody>
        {rounds.map((round) => (
          <Row key={round.id} round={round} />
        ))}
      </tbody>
    </table>
  );
}
