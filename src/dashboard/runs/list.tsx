import type { ReactNode } from 'react';
import { runStates, type RunState } from '../../../machines/workflow/state.ts';
import type { RunView } from '../../contract/workflows/views.ts';
import { commandLine } from '../actions/command-line.ts';
import { useQuery } from '../engine/use-query.ts';
import { count } from '../format.ts';
import { links } from '../route.ts';
import { StateBadge } from '../ui/badge.tsx';
import { Pager, StateLinks } from '../ui/listing.tsx';
import { Empty, Queried } from '../ui/placeholders.tsx';
import { Table, timeColumns, type Column } from '../ui/table.tsx';
import { Schedules } from './schedules.tsx';

const PAGE = 50;

function nameAndReason({ id, name, state, error, current }: RunView): ReactNode {
  const reason = state === 'cancelled' ? undefined : (error?.message ?? current[0]?.title);
  return (
    <>
      <a className="round-link clipped medium" href={links.run(id)}>
        {name}
      </a>
      {reason && <p className="muted clipped small">{reason}</p>}
    </>
  );
}

const tag = ({ label }: RunView): ReactNode => label && <span className="tag">{label}</span>;

const columns: Column<RunView>[] = [
  { title: 'State', className: 'state', cell: ({ state }) => <StateBadge state={state} /> },
  { title: 'Workflow', cell: nameAndReason },
  { title: 'Label', className: 'wide-only name clipped', cell: tag },
  { title: 'Steps', className: 'wide-only figure', cell: ({ steps_done }) => count(steps_done) },
  ...timeColumns,
];

export function RunsPage({ state, before }: { state: RunState | undefined; before: string | undefined }): ReactNode {
  const query = useQuery('runs', { state, before, limit: PAGE });
  return (
    <>
      <header className="page-head">
        <h1 className="grow">Workflow runs</h1>
      </header>
      <StateLinks states={runStates} chosen={state} counts={query.data?.counts ?? {}} linkTo={links.runs} />
      <Queried query={query}>
        {({ runs }) => (
          <div className="card" aria-busy={query.isBehind}>
            {runs.length > 0 ? (
              <Table columns={columns} rows={runs} keyOf={({ id }) => id} />
            ) : (
              <Empty title="No runs.">Start one with surf do, or see: surf workflow.list</Empty>
            )}
          </div>
        )}
      </Queried>
      <Schedules />
      <Pager
        line={commandLine('runs', [], { state, before })}
        before={before}
        next={query.data?.next}
        linkTo={(cursor) => links.runs(state, cursor)}
      />
    </>
  );
}
