import type { ReactNode } from 'react';
import type { Filter } from '../../contract/rounds/fields.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import type { Excerpt } from '../../contract/views/excerpt.ts';
import { ActionButtons, type Action } from '../actions/action.tsx';
import { commandLine } from '../actions/command-line.ts';
import { decisions, type Decision } from '../actions/decisions.ts';
import { DecideOnFilter } from '../actions/on-filter.tsx';
import { useQuery } from '../engine/use-query.ts';
import { links } from '../route.ts';
import { StateBadge, tones } from '../ui/badge.tsx';
import { openDialog } from '../ui/dialog.tsx';
import { LabelTag, Pager } from '../ui/listing.tsx';
import { Passage } from '../ui/passage.tsx';
import { Empty, Queried } from '../ui/placeholders.tsx';
import { RoundLink } from '../ui/round-link.tsx';
import { Table, timeColumns, type Column } from '../ui/table.tsx';
import { RoundFilters } from './filters.tsx';

function promptAndReason(round: RoundView & { excerpt?: Excerpt }): ReactNode {
  const { state, error, waiting } = round;
  const reason = state === 'cancelled' ? undefined : (error ?? waiting);
  return (
    <>
      <RoundLink round={round} />
      {round.excerpt && <Passage excerpt={round.excerpt} />}
      {reason && (
        <p className="muted clipped small" title={reason.message}>
          <code className={`toned ${tones[state]}`}>{reason.code}</code> {reason.message}
        </p>
      )}
    </>
  );
}

const tags = ({ panel_id, label }: RoundView, filter: Filter): ReactNode => (
  <>
    {panel_id && (
      <a className="tag" href={links.round(panel_id)}>
        panel
      </a>
    )}{' '}
    <LabelTag label={label} linkTo={links.rounds} filter={filter} />
  </>
);

const columnsUnder = (filter: Filter): Column<RoundView>[] => [
  { title: 'State', className: 'state', cell: ({ state }) => <StateBadge state={state} /> },
  { title: 'Prompt', cell: promptAndReason },
  { title: 'Label', className: 'wide-only name clipped', cell: (row) => tags(row, filter) },
  { title: 'Account', className: 'wide-only name clipped muted', cell: (row) => `${row.profile}/${row.provider}` },
  ...timeColumns,
];

const filterActions = (filter: Filter): Action[] =>
  (Object.keys(decisions) as Decision[]).map((decision) => ({
    label: `${decisions[decision].label} matching…`,
    line: commandLine(decision, [], filter),
    run: () => openDialog(<DecideOnFilter decision={decision} filter={filter} />),
  }));

function NoRounds({ isFiltered }: { isFiltered: boolean }): ReactNode {
  if (isFiltered) return <Empty title="No round matches.">One that comes to match appears here at once.</Empty>;
  return (
    <Empty title="No rounds yet.">
      <p>
        Press <kbd>n</kbd> for a new round. It appears here as soon as it is queued.
      </p>
    </Empty>
  );
}

export function RoundsPage({ filter, before }: { filter: Filter; before: string | undefined }): ReactNode {
  const { text: search, ...others } = filter;
  const asked = { search, ...others };
  const query = useQuery('rounds', { ...asked, before });
  const page = query.data && 'rounds' in query.data ? query.data : undefined;
  const isFiltered = Object.keys(filter).length > 0;
  return (
    <>
      <header className="page-head">
        <h1 className="grow">Rounds</h1>
        {isFiltered && <a href={links.rounds()}>Clear the filter</a>}
        {isFiltered && <ActionButtons actions={filterActions(asked)} />}
      </header>
      <RoundFilters filter={filter} />
      <Queried query={{ ...query, data: page }}>
        {({ rounds }) => (
          <div className="card" aria-busy={query.isBehind}>
            {rounds.length > 0 ? (
              <Table columns={columnsUnder(filter)} rows={rounds} keyOf={({ id }) => id} />
            ) : (
              <NoRounds isFiltered={isFiltered || !!before} />
            )}
          </div>
        )}
      </Queried>
      <Pager
        line={commandLine('rounds', [], { ...asked, before })}
        before={before}
        next={page?.next}
        linkTo={(cursor) => links.rounds(filter, cursor)}
      />
    </>
  );
}
