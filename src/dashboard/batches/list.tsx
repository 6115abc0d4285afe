import { useState, type ReactNode } from 'react';
import type { BatchView } from '../../contract/batches/views.ts';
import { useQuery } from '../engine/use-query.ts';
import { count, words } from '../format.ts';
import { links } from '../route.ts';
import { StateBadge } from '../ui/badge.tsx';
import { CommandLine } from '../ui/copy.tsx';
import { Empty, Queried } from '../ui/placeholders.tsx';
import { Table, type Column } from '../ui/table.tsx';
import { Ago } from '../ui/time.tsx';
import { ProgressBar, timeLeft } from './progress.tsx';

const [PAGE, MAX_LISTED] = [20, 1000];

const fileAndPrompt = ({ id, file, title }: BatchView): ReactNode => (
  <>
    <a className="round-link clipped medium" href={links.batch(id)}>
      {file}
    </a>
    <p className="muted clipped small">{title}</p>
  </>
);

function progress(batch: BatchView): ReactNode {
  const { counts, total, waiting } = batch;
  const left = timeLeft(batch);
  return (
    <>
      <ProgressBar batch={batch} />
      <p className="facts">
        <span>
          {count(counts.answered)} of {count(total)} answered
        </span>
        {counts.failed > 0 && <span className="bad toned">{count(counts.failed)} failed</span>}
        {left ? <span>about {left} left</span> : waiting && <span title={waiting.message}>{words(waiting.code)}</span>}
      </p>
    </>
  );
}

const columns: Column<BatchView>[] = [
  { title: 'State', className: 'state', cell: ({ state }) => <StateBadge state={state} /> },
  { title: 'Batch', cell: fileAndPrompt },
  { title: 'Progress', className: 'progress', cell: progress },
  { title: 'Created', className: 'figure muted', cell: ({ created_at }) => <Ago time={created_at} /> },
];

export function BatchesPage(): ReactNode {
  const [limit, setLimit] = useState(PAGE);
  const query = useQuery('batches', { limit });
  return (
    <>
      <header className="page-head">
        <h1 className="grow">Batches</h1>
      </header>
      <Queried query={query}>
        {({ batches }) => (
          <div className="card" aria-busy={query.isBehind}>
            {batches.length > 0 ? (
              <Table columns={columns} rows={batches} keyOf={({ id }) => id} />
            ) : (
              <Empty title="No batches yet.">
                A batch asks one prompt for each row of a sheet, and writes the answers beside the rows.
                <CommandLine line='surf ask "Describe %{City}." --batch cities.csv --output out.csv' />
              </Empty>
            )}
          </div>
        )}
      </Queried>
      <footer className="pager spread wrapping">
        <CommandLine line="surf batches" />
        {query.data?.more && limit < MAX_LISTED && (
          <button type="button" onClick={() => setLimit(limit + PAGE)}>
            Show older
          </button>
        )}
      </footer>
    </>
  );
}
