import { useEffect, useState, type ReactNode } from 'react';
import { runHasEnded } from '../../../machines/workflow/state.ts';
import type { InputOf } from '../../contract/index.ts';
import { shownStateOf } from '../../contract/workflows/text.ts';
import type { RunView } from '../../contract/workflows/views.ts';
import { ActionButtons } from '../actions/action.tsx';
import { refreshEverything } from '../engine/changes.ts';
import { follow } from '../engine/stream.ts';
import { useQuery } from '../engine/use-query.ts';
import { links } from '../route.ts';
import { Card } from '../ui/card.tsx';
import { DetailHead } from '../ui/detail-head.tsx';
import { Empty, Queried } from '../ui/placeholders.tsx';
import { StatusNotice } from '../ui/status-notice.tsx';
import { Ago, Elapsed } from '../ui/time.tsx';
import { AwaitedRound } from './awaited-round.tsx';
import { Decisions, runActions } from './decisions.tsx';
import { StepGraph } from './graph.tsx';
import { Detail, Value } from './steps.tsx';
import { Timeline } from './timeline.tsx';

/** The selected step: a node of the definition, or one execution of it. */
type Selection = Pick<InputOf<'workflow.show'>, 'node' | 'number' | 'revision'>;

function Heading({ run }: { run: RunView }): ReactNode {
  const { id, state, label, error, awaited_round_id: awaited } = run;
  return (
    <>
      <DetailHead
        {...{ title: run.name, state: shownStateOf(run), label, id }}
        linkTo={links.runs}
        buttons={<ActionButtons actions={runActions(run)} />}
      >
        {run.schedule ? <span>by its schedule</span> : run.asked_by && <span>asked by {run.asked_by}</span>}
        <Ago time={run.created_at} />
        {run.ended_at && (
          <span>
            took <Elapsed from={run.created_at} to={run.ended_at} />
          </span>
        )}
      </DetailHead>
      {state !== 'completed' && state !== 'cancelled' && <Decisions run={run} />}
      {awaited ? (
        <AwaitedRound key={awaited} id={awaited} />
      ) : (
        error?.details.step === undefined && <StatusNotice of={run} />
      )}
    </>
  );
}

export function RunPage({ id }: { id: string }): ReactNode {
  const [selection, select] = useState<Selection>();
  const [pages, setPages] = useState<number[]>([]);
  const [stoppedAt, setStoppedAt] = useState<number>();
  const query = useQuery(
    'workflow.show',
    { id, ...(selection ?? { node: stoppedAt }), before: pages.at(-1) },
    () => false,
  );
  // Until a step is chosen, the one at which the run waits or has failed is shown.
  const at = query.data?.state === 'running' ? stoppedAt : (query.data?.current[0]?.node ?? stoppedAt);
  if (at !== stoppedAt) setStoppedAt(at);
  // In a narrow window the chosen step's details would cover its button.
  useEffect(() => {
    if (selection) document.activeElement?.scrollIntoView({ block: 'nearest' });
  }, [selection]);
  const isLive = !!query.data && !runHasEnded(query.data.state);
  useEffect(
    () =>
      isLive ? follow('workflow.result', { id, wait: true, patient: true }, { update: refreshEverything }) : undefined,
    [id, isLive],
  );
  return (
    <Queried query={query}>
      {(run) => (
        <>
          <Heading run={run} />
          <div className="run-columns">
            <div className="stack">
              <Card title="Steps">
                {run.nodes.length === 0 && <Empty title={`Its steps are on ${run.machine}.`} />}
                <StepGraph
                  nodes={run.nodes}
                  current={run.current}
                  chosen={selection?.node ?? run.chosen?.node}
                  choose={(node) => select({ node })}
                />
              </Card>
              <Timeline
                run={run}
                pages={pages}
                setPages={setPages}
                choose={({ number, node, revision }) => select({ number, node, revision })}
              />
            </div>
            <div className="stack run-details">
              <Detail step={run.chosen} onClose={selection && (() => select(undefined))} />
              {(run.output !== undefined || Object.keys(run.args).length > 0) && (
                <Card title="Run">
                  <Value name="Result" value={run.output} />
                  <Value name="Arguments" value={Object.keys(run.args).length > 0 ? run.args : undefined} hasFields />
                </Card>
              )}
            </div>
          </div>
        </>
      )}
    </Queried>
  );
}
