import type { ReactNode } from 'react';
import { runStates, type RunState } from '../../../machines/workflow/state.ts';
import type { RunView } from '../../contract/workflows/views.ts';
import { commandLine } from '../actions/command-line.ts';
import { useQuery } from '../engine/use-query.ts';
import { count, dateAndTime, sum, words } from '../format.ts';
import { links } from '../route.ts';
import { Card } from '../ui/card.tsx';
import { CommandLine } from '../ui/copy.tsx';
import { Empty, Loading, QueryFailure } from '../ui/placeholders.tsx';
import { Ago, Elapsed } from '../ui/time.tsx';
import { RunBadge } from './tones.tsx';

const PAGE = 50;

function Row({ run }: { run: RunView }): ReactNode {
  const reason = run.state === 'cancelled' ? undefined : (run.error?.message ?? run.current[0]?.title);
  return (
    <tr>
      <td>
        <RunBadge state={run.state} />
      </td>
      <td>
        <a className="round-link" href={links.run(run.id)}>
          {run.name}
        </a>
        {reason && <p className="muted clipped small">{reason}</p>}
      </td>
      <td className="wide-only clipped">{run.label && <span className="tag">{run.label}</span>}</td>
      <td className="wide-only figure">{count(run.steps_done)}</td>
      <td className="wide-only figure">
        <Elapsed from={run.created_at} to={run.ended_at} />
      </td>
      <td className="figure muted">
        <Ago time={run.created_at} />
      </td>
    </tr>
  );
}

function RunTable({ runs }: { runs: RunView[] }): ReactNode {
  if (runs.length === 0) return <Empty title="No runs.">Start one with surf do, or see: surf workflow.list</Empty>;
  return (
    <table className="round-table">
      <thead>
        <tr>
          <th className="state">State</th>
          <th>Workflow</th>
          <th className="wide-only name">Label</th>
          <th className="wide-only figure">Steps</th>
          <th className="wide-only figure">Took</th>
          <th className="figure">Created</th>
        </tr>
      </thead>
      <tbody>
        {runs.map((run) => (
          <Row key={run.id} run={run} />
        ))}
      </tbody>
    </table>
  );
}

function Schedules(): ReactNode {
  const schedules = useQuery('workflow.schedules', {}, () => false).data?.schedules ?? [];
  if (schedules.length === 0) return null;
  return (
    <Card title="Schedules">
      <ul className="rows">
        {schedules.map(({ name, cron, timezone, next_at }) => (
          <li key={name} className="line wrapping">
            <strong className="grow">{name}</strong> <code className="tag">{cron}</code>
            <span className="muted">
              {timezone}
              {next_at && `, next at ${dateAndTime(next_at)}`}
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function RunsPage({ state, before }: { state: RunState | undefined; before: string | undefined }): ReactNode {
  const { data, failure, isBehind } = useQuery('runs', { state, before, limit: PAGE });
  const counts = data?.counts ?? {};
  return (
    <>
      <header className="page-head">
        <h1 className="grow">Workflow runs</h1>
      </header>
      <nav className="segments" aria-label="States">
        {[undefined, ...runStates].map((one) => (
          <a key={one ?? 'all'} href={links.runs(one)} aria-current={one === state}>
            {words(one ?? 'all')} <span>{count(one ? (counts[one] ?? 0) : sum(Object.values(counts)))}</span>
          </a>
        ))}
      </nav>
      {failure && <QueryFailure failure={failure} />}
      {!data && !failure && <Loading />}
      {data && (
        <div className="card" aria-busy={isBehind}>
          <RunTable runs={data.runs} />
        </div>
      )}
      <Schedules />
      <footer className="pager">
        <CommandLine line={commandLine('runs', [], { state, before })} />
        <div className="buttons">
          {before && (
            <a className="button" href={links.runs(state)}>
              Newest
            </a>
          )}
          {data?.next && (
            <a className="button" href={links.runs(state, data.next)}>
              Older
            </a>
          )}
        </div>
      </footer>
    </>
  );
}
