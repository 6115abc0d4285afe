import type { ReactNode } from 'react';
import type { BatchView, RowView } from '../../contract/batches/views.ts';
import { commandLine } from '../actions/command-line.ts';
import { useQuery } from '../engine/use-query.ts';
import { capitalised, count, withoutMarkup, words } from '../format.ts';
import { links, replaceRoute, type RowFilter } from '../route.ts';
import { Badge } from '../ui/badge.tsx';
import { CommandLine } from '../ui/copy.tsx';
import { Icon } from '../ui/icon.tsx';
import { Empty, Queried } from '../ui/placeholders.tsx';
import { Table, type Column } from '../ui/table.tsx';
import { rowStates, rowTones } from './progress.tsx';

const PAGE = 25;
const SHOWN_ANSWER_CHARS = 300;

const ROWS_ID = 'batch-rows';

/** Shows some of a batch's rows. It stays in the view, so Back leaves the batch. */
export function showRows(id: string, filter: RowFilter): void {
  replaceRoute(links.batch(id, filter));
  const rows = document.getElementById(ROWS_ID)!;
  const { top } = rows.getBoundingClientRect();
  if (top < 0 || top > innerHeight / 2) rows.scrollIntoView();
}

const promptAndOutcome = ({ id, title, state, code, answer }: RowView): ReactNode => (
  <>
    {id ? (
      <a className="round-link clipped medium" href={links.round(id)} title={title}>
        {title || id}
      </a>
    ) : (
      <span className="muted">It has no round.</span>
    )}
    <p className="muted clipped small">
      {code ? (
        <code className={`toned ${rowTones[state]}`}>{code}</code>
      ) : (
        withoutMarkup(answer?.slice(0, SHOWN_ANSWER_CHARS) ?? '')
      )}
    </p>
  </>
);

const columns: Column<RowView>[] = [
  { title: 'State', className: 'state', cell: ({ state }) => <Badge tone={rowTones[state]}>{words(state)}</Badge> },
  { title: 'Prompt and answer', cell: promptAndOutcome },
  { title: 'Line', className: 'figure muted', cell: ({ line }) => line },
];

function Choices({ batch: { id, counts, total }, filter }: { batch: BatchView; filter: RowFilter }): ReactNode {
  const offered = rowStates.filter((state) => counts[state] > 0 || state === filter.state);
  return (
    <div className="segments">
      {[undefined, ...offered].map((state) => (
        <button
          key={state ?? 'all'}
          type="button"
          aria-pressed={!filter.code && state === filter.state}
          onClick={() => showRows(id, { state })}
        >
          {capitalised(words(state ?? 'all'))} <span>{count(state ? counts[state] : total)}</span>
        </button>
      ))}
      {filter.code && (
        <button type="button" aria-pressed title="Remove this filter" onClick={() => showRows(id, {})}>
          <code>{filter.code}</code> <Icon name="close" />
        </button>
      )}
    </div>
  );
}

export const useRows = (id: string, filter: RowFilter) => useQuery('batch.rows', { id, ...filter, limit: PAGE });

interface RowsProps {
  batch: BatchView;
  filter: RowFilter;
  query: ReturnType<typeof useRows>;
}

export function Rows({ batch, filter, query }: RowsProps): ReactNode {
  const [{ id }, { state, code, offset = 0 }] = [batch, filter];
  const { rows = [], total = 0, more = false } = query.data ?? {};
  const turnTo = (label: string, to: number): ReactNode => (
    <button type="button" onClick={() => showRows(id, { ...filter, offset: Math.max(0, to) })}>
      {label}
    </button>
  );
  return (
    <section id={ROWS_ID} className="stack" aria-label="Rows">
      <Choices batch={batch} filter={filter} />
      <Queried query={query}>
        {() => (
          <div className="card" aria-busy={query.isBehind}>
            {rows.length > 0 ? (
              <Table columns={columns} rows={rows} keyOf={({ line }) => line} />
            ) : (
              <Empty title="No row matches." />
            )}
          </div>
        )}
      </Queried>
      <footer className="pager spread wrapping">
        <CommandLine line={commandLine('batch.rows', [id], { state, code, offset: offset ? String(offset) : '' })} />
        <div className="buttons">
          {rows.length > 0 && (
            <span className="muted small">
              {count(offset + 1)}–{count(offset + rows.length)} of {count(total)}
            </span>
          )}
          {offset > 0 && turnTo('Previous', Math.min(offset, total) - PAGE)}
          {more && turnTo('Next', offset + PAGE)}
        </div>
      </footer>
    </section>
  );
}
