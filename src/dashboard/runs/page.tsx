import { useEffect, useState, type ReactNode } from 'react';
import { runHasEnded } from '../../../machines/workflow/state.ts';
import type { OutputOf } from '../../contract/index.ts';
import type { StepView } from '../../contract/workflows/views.ts';
import { ActionButtons } from '../actions/action.tsx';
import { refreshEverything } from '../engine/changes.ts';
import { follow } from '../engine/stream.ts';
import { useQuery } from '../engine/use-query.ts';
import { count, span, timeOfDay } from '../format.ts';
import { WhyStill } from '../round/heading.tsx';
import { links } from '../route.ts';
import { Badge } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { CopyButton } from '../ui/copy.tsx';
import { Empty, Loading, QueryFailure } from '../ui/placeholders.tsx';
import { Ago } from '../ui/time.tsx';
import { AnswerBox, runActions } from './decisions.tsx';
import { StepGraph } from './graph.tsx';
import { RunBadge, stepTones } from './tones.tsx';

type Shown = OutputOf<'workflow.show'>;
/** A step of the definition, or one taking of it. */
type Choice = { node?: number; number?: number };

const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value, null, 2));

function Value({ name, value }: { name: string; value: unknown }): ReactNode {
  return value === undefined ? null : (
    <figure className="value" aria-label={name}>
      <figcaption>
        {name} <CopyButton text={asText(value)} what={`the ${name.toLowerCase()}`} />
      </figcaption>
      <pre>{asText(value)}</pre>
    </figure>
  );
}

function Detail({ step }: { step: StepView | undefined }): ReactNode {
  if (!step)
    return (
      <Card title="Step">
        <Empty title="Choose a step that has been taken." />
      </Card>
    );
  const { number, title, status, attempt, round_id: round, error } = step;
  return (
    <Card title="Step" aside={<Badge tone={stepTones[status]}>{status}</Badge>}>
      <p className="step-title">
        <strong>
          {number}. {title}
        </strong>
        {attempt > 1 && <span className="tag">attempt {attempt}</span>}
        {round && <a href={links.round(round)}>{round}</a>}
      </p>
      <Value name="Input" value={step.input} />
      <Value name="Output" value={step.output} />
      <Value name="Error" value={error && `[${error.code}] ${error.message}`} />
    </Card>
  );
}

function History({ run, choose }: { run: Shown; choose: (choice: Choice) => void }): ReactNode {
  return (
    <Card title="Latest steps" aside={`${count(run.steps_done)} done`}>
      <ol className="history">
        {run.steps?.toReversed().map(({ number, title, status, started_at, at }) => (
          <li key={`${number} ${at}`}>
            <button type="button" className="plain" onClick={() => choose({ number })}>
              <time className="muted">{timeOfDay(at)}</time>
              <span className="clipped">
                {number}. {title}
              </span>
              <span className={`toned ${stepTones[status]}`}>{status}</span>
              <span className="figure muted">{span(Date.parse(at) - Date.parse(started_at))}</span>
            </button>
          </li>
        ))}
      </ol>
    </Card>
  );
}

function Run({ run, choose }: { run: Shown; choose: (choice: Choice) => void }): ReactNode {
  const { id, state, label, error, waiting, nodes, current, chosen } = run;
  return (
    <>
      <header className="page-head">
        <div className="grow">
          <h1>{run.name}</h1>
          <div className="line wrapping">
            <output aria-label="State">
              <RunBadge state={state} />
            </output>
            {label && <span className="tag clipped">{label}</span>}
            <span className="muted">
              <Ago time={run.created_at} />
            </span>
            <code className="muted">{id}</code>
            <CopyButton text={id} what="the id" />
          </div>
        </div>
        <ActionButtons actions={runActions(run)} urgent={state === 'failed' || error?.code === 'approval_needed'} />
      </header>
      <WhyStill round={{ state, error, waiting }} />
      {error?.code === 'input_needed' && <AnswerBox key={String(error.details.step)} run={run} />}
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
  const { data, failure } = useQuery('workflow.show', { id, ...choice }, () => false);
  const isLive = !!data && !runHasEnded(data.state);
  useEffect(
    () =>
      isLive ? follow('workflow.result', { id, wait: true, patient: true }, { update: refreshEverything }) : undefined,
    [id, isLive],
  );
  return (
    <>
      {failure && <QueryFailure failure={failure} />}
      {data ? <Run run={data} choose={choose} /> : !failure && <Loading />}
    </>
  );
}
