import type { ReactNode } from 'react';
import type { RoundView } from '../../contract/rounds/views.ts';
import { links } from '../route.ts';

export function RoundLink({ round }: { round: RoundView }): ReactNode {
  return (
    <a className="round-link clipped medium" href={links.round(round.id)} title={round.title}>
      {round.title || round.id}
    </a>
  );
}
