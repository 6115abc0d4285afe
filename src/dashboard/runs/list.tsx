import type { ReactNode } from 'react';
import { runStates } from '../../../machines/workflow/state.ts';
import type { OutputOf } from '../../contract/index.ts';
import { shownStateOf } from '../../contract/workflows/text.ts';
import type { RunView } from '../../contract/workflows/views.ts';
import { commandLine } from '../actions/command-line.ts';
import { useQuery } from '../engine/use-query.ts';
import { count } from '../format.ts';
import { links, type RunFilter } from '../route.ts';
import { StateBadge } from '../ui/badge.tsx';
import { CommandLine } from '../ui/copy.tsx';
import { Icon } from '../ui/icon.tsx';
import { LabelTag, Pager, StateLinks } from '../ui/listing.tsx';
import { Empty, Queried } from '../ui/placeholders.tsx';
import { Table, timeColumns, type Column } from '../ui/table.tsx';
import { reasonOf } from './reason.ts';
import { Schedules } from './schedules.tsx';

const PAGE = 50;

function nameAndReason(run: RunView): ReactNode {
  const { id, name } = run;
  const reason = reasonOf(run);
  return (
    <>
      <a className="round-link clipped medium" href={links.run(id)}>
        {name}
      </a>
      {reason && <p className="muted clipped small">{reason}</p>}
    </>
  );
}

const columnsUnder = (filter: RunFilter): Column<RunView>[] => [
  { title: 'State', className: 'state', cell: (run) => <StateBadge state={shownStateOf(run)} /> },
  { title: 'Workflow', cell: nameAndReason },
  {
    title: 'Label',
    className: 'wide-only name clipped',
    cell: ({ label }) => <LabelTag label={label} linkTo={links.runs} filter={filter} />,
  },
  { title: 'Steps', className: 'wide-only figure', cell: ({ steps_done }) => count(steps_done) },
  ...timeColumns,
];

/** The counts by state, with each run whose round needs a person counted as needing one. */
const countsOf = ({ counts, held_up: { length } }: OutputOf<'runs'>): Record<string, number> => ({
  ...counts,
  waiting: (counts.waiting ?? 0) - length,
  needs_human: (counts.needs_human ?? 0) + length,
});

export function RunsPage({ filter, before }: { filter: RunFilter; before: string | undefined }): ReactNode {
  const { state, label } = filter;
  const query = useQuery('runs', { state, label, before, limit: PAGE });
  const rowsOf = ({ runs, held_up }: OutputOf<'runs'>): RunView[] => [
    ...(state === 'needs_human' && !before && !query.isBehind ? held_up : []),
    ...runs.filter((run) => state !== 'waiting' || shownStateOf(run) !== 'needs_human'),
  ];
  return (
    <>
      <header className="page-head">
        <h1 className="grow">Workflow runs</h1>
        {label && (
          <a className="tag line" href={links.runs({ state })} aria-label={`Label ${label}: show all runs`}>
            <span className="clipped">{label}</span> <Icon name="close" />
          </a>
        )}
        {(state || label) && <a href={links.runs()}>Clear the filter</a>}
      </header>
      <Schedules label={label} />
      <StateLinks
        states={runStates}
        chosen={state}
        counts={label ? undefined : query.data ? countsOf(query.data) : {}}
        linkTo={(chosen) => links.runs({ state: chosen, label })}
      />
      <Queried query={query}>
        {(output) => (
          <div className="card" aria-busy={query.isBehind}>
            {rowsOf(output).length > 0 ? (
              <Table columns={columnsUnder(filter)} rows={rowsOf(output)} keyOf={({ id }) => id} />
            ) : state || label ? (
              <Empty title="No run matches." />
            ) : (
              <Empty title="No runs yet.">
                A run takes a workflow through its steps. This lists the workflows that you can start:
                <CommandLine line="surf workflow.list" />
              </Empty>
            )}
          </div>
        )}
      </Queried>
      <Pager
        line={commandLine('runs', [], { state, label, before })}
        before={before}
        next={query.data?.next}
        linkTo={(cursor) => links.runs(filter, cursor)}
      />
    </>
  );
}
