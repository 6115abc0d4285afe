import { useEffect, useState, type ReactNode } from 'react';
import { runHasEnded } from '../../../machines/workflow/state.ts';
import { ActionButtons } from '../actions/action.tsx';
import { refreshEverything } from '../engine/changes.ts';
import { follow } from '../engine/stream.ts';
import { useQuery } from '../engine/use-query.ts';
import { StateBadge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { CopyButton } from '../ui/copy.tsx';
import { Empty, Queried } from '../ui/placeholders.tsx';
import { Ago } from '../ui/time.tsx';
import { StatusNotice } from '../ui/status-notice.tsx';
import { Decisions, runActions } from './decisions.tsx';
import { StepGraph } from './graph.tsx';
import { Detail, History, Value, type Choice, type RunProps } from './steps.tsx';

function Run({ run, choose }: RunProps): ReactNode {
  const { id, state, label, error, nodes, current, chosen } = run;
  return (
    <>
      <header className="page-head">
        <div className="grow">
          <h1>{run.name}</h1>
          <div className="line wrapping">
            <output aria-label="State">
              <StateBadge state={state} />
            </output>
            {label && <span className="tag clipped">{label}</span>}
            {run.asked_by && <span className="muted">asked by {run.asked_by}</span>}
            <span className="muted">
              <Ago time={run.created_at} />
            </span>
            <code className="muted">{id}</code>
            <CopyButton text={id} what="the id" />
          </div>
        </div>
        <ActionButtons actions={runActions(run)} />
      </header>
      {state !== 'completed' && state !== 'cancelled' && <Decisions key={id} run={run} />}
      {error?.details.step === undefined && <StatusNotice of={run} />}
      <div className="columns even">
        <Card title="Steps">
          {nodes.length === 0 && <Empty title={`Its steps are on ${run.machine}.`} />}
          <StepGraph nodes={nodes} current={current} chosen={chosen?.node} choose={(node) => choose({ node })} />
        </Card>
        <div className="stack">
          <Detail step={chosen} />
          {(run.output !== undefined || Object.keys(run.args).length > 0) && (
            <Card title="Run">
              <Value name="Arguments" value={Object.keys(run.args).length > 0 ? run.args : undefined} />
              <Value name="Result" value={run.output} />
            </Card>
          )}
          <History run={run} choose={choose} />
        </div>
      </div>
    </>
  );
}

export function RunPage({ id }: { id: string }): ReactNode {
  const [choice, choose] = useState<Choice>({});
  const query = useQuery('workflow.show', { id, ...choice }, () => false);
  const isLive = !!query.data && !runHasEnded(query.data.state);
  useEffect(
    () =>
      isLive ? follow('workflow.result', { id, wait: true, patient: true }, { update: refreshEverything }) : undefined,
    [id, isLive],
  );
  return <Queried query={query}>{(run) => <Run run={run} choose={choose} />}</Queried>;
}
