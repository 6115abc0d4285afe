import type { ReactNode } from 'react';
import type { RoundView } from '../../contract/rounds/views.ts';
import { links } from '../route.ts';
import { StateBadge, tones } from '../ui/badge.tsx';
import { RoundLink } from '../ui/round-link.tsx';
import { Table, timeColumns, type Column } from '../ui/table.tsx';

function promptAndReason(round: RoundView): ReactNode {
  const { state, error, waiting } = round;
  const reason = state === 'cancelled' ? undefined : (error ?? waiting);
  return (
    <>
      <RoundLink round={round} />
      {reason && (
        <p className="muted clipped small" title={reason.message}>
          <code className={`toned ${tones[state]}`}>{reason.code}</code> {reason.message}
        </p>
      )}
    </>
  );
}

const tag = (href: string, text: string): ReactNode => (
  <a className="tag" href={href}>
    {text}
  </a>
);

const tags = ({ panel_id, label }: RoundView): ReactNode => (
  <>
    {panel_id && tag(links.round(panel_id), 'panel')} {label && tag(links.rounds({ label }), label)}
  </>
);

const columns: Column<RoundView>[] = [
  { title: 'State', className: 'state', cell: ({ state }) => <StateBadge state={state} /> },
  { title: 'Prompt', cell: promptAndReason },
  { title: 'Label', className: 'wide-only name clipped', cell: tags },
  { title: 'Account', className: 'wide-only name clipped muted', cell: (row) => `${row.profile}/${row.provider}` },
  ...timeColumns,
];

export function RoundTable({ rounds }: { rounds: RoundView[] }): ReactNode {
  return <Table columns={columns} rows={rounds} keyOf={({ id }) => id} />;
}
