import type { ReactNode } from 'react';
import type { BatchView } from '../../contract/batches/views.ts';
import { ActionButtons } from '../actions/action.tsx';
import { goToRound, remediesFor, remediesForRound } from '../actions/remedies.tsx';
import { useOverview } from '../engine/overview.ts';
import { useQuery } from '../engine/use-query.ts';
import { count, plural } from '../format.ts';
import { Heading } from '../round/heading.tsx';
import { links, type RowFilter } from '../route.ts';
import { Card } from '../ui/card.tsx';
import { Queried } from '../ui/placeholders.tsx';
import { StatusNotice } from '../ui/status-notice.tsx';
import { Elapsed } from '../ui/time.tsx';
import { batchActions } from './actions.ts';
import { endedRows, ProgressBar, timeLeft } from './progress.tsx';
import { Rows, showRows, useRows } from './rows.tsx';

function Progress({ batch }: { batch: BatchView }): ReactNode {
  const { title, counts, total, created_at, ended_at, output, held_round } = batch;
  const left = timeLeft(batch);
  const figures: Record<string, ReactNode> = {
    Answered: (
      <>
        <output>{count(counts.answered)}</output> <small>of {count(total)}</small>
      </>
    ),
    Failed: <span className={counts.failed ? 'bad toned' : 'muted'}>{count(counts.failed)}</span>,
    [ended_at ? 'Took' : 'Since it was queued']: <Elapsed from={created_at} to={ended_at} />,
    ...(!ended_at && {
      'Time left': left ? `about ${left}` : <small>{held_round ? 'on hold' : 'not known yet'}</small>,
    }),
  };
  return (
    <Card title="Progress" className="batch-progress" aside={`${Math.floor((100 * endedRows(batch)) / total)}% done`}>
      <dl className="figures">
        {Object.entries(figures).map(([name, value]) => (
          <div key={name}>
            <dt className="muted small">{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      <ProgressBar batch={batch} />
      <p className="facts">
        {title && <span>Prompt: {title}</span>}
        {output && (
          <span>
            Written to <code title={output}>{output.split('/').at(-1)}</code>
          </span>
        )}
      </p>
    </Card>
  );
}

function Failures({ batch: { id, failures } }: { batch: BatchView }): ReactNode {
  if (failures.length === 0) return null;
  return (
    <Card title="Failures by cause">
      <ul className="rows causes">
        {failures.map(({ code, message, count: amount, rows }) => (
          <li key={code}>
            <strong className="figure">{count(amount)}</strong>
            <div className="grow">
              <p>
                {message} <code className="tag">{code}</code>
              </p>
              <p className="facts">
                {rows.map((row) => (
                  <a key={row.line} href={links.round(row.id)}>
                    Line {row.line}
                  </a>
                ))}
                {amount > rows.length && <span>and {count(amount - rows.length)} more</span>}
              </p>
            </div>
            <button type="button" onClick={() => showRows(id, { code })}>
              Show {plural(amount, 'row')}
            </button>
          </li>
        ))}
      </ul>
    </Card>
  );
}

/** What holds a batch, as one of its rounds tells it, with that round's remedy. */
function Hold({ id }: { id: string }): ReactNode {
  const { data } = useQuery('status', { id }, (changed) => changed === id);
  const overview = useOverview();
  if (!data || !('id' in data)) return null;
  const remedies = data.error ? remediesFor(data.error.code, data, overview) : remediesForRound(data, overview);
  return (
    <StatusNotice of={data}>
      <ActionButtons actions={[...remedies, goToRound('Open its round', id)]} urgent={remedies.length > 0} />
    </StatusNotice>
  );
}

function Summary({ batch }: { batch: BatchView }): ReactNode {
  const { file, label, sheet, total, held_round } = batch;
  return (
    <>
      {/* Its trouble is told below: what holds it, and its failures by cause. */}
      <Heading
        round={{ ...batch, title: file, label: label === file ? null : label, waiting: null, error: undefined }}
        actions={batchActions(batch)}
      >
        <span>{plural(total, 'row')}</span>
        {sheet && <span>sheet {sheet}</span>}
      </Heading>
      {held_round && <Hold id={held_round} />}
      <Progress batch={batch} />
      <Failures batch={batch} />
    </>
  );
}

export function BatchPage({ id, filter }: { id: string; filter: RowFilter }): ReactNode {
  const query = useQuery('batch.status', { id });
  const rows = useRows(id, filter);
  return (
    <Queried query={query}>
      {(batch) => (
        <>
          <Summary batch={batch} />
          <Rows batch={batch} filter={filter} query={rows} />
        </>
      )}
    </Queried>
  );
}
