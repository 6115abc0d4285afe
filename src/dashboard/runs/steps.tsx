import type { ReactNode } from 'react';
import type { OutputOf } from '../../contract/index.ts';
import type { StepView } from '../../contract/workflows/views.ts';
import { count, span, timeOfDay } from '../format.ts';
import { links } from '../route.ts';
import { Badge, runStepTones } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { CopyButton } from '../ui/copy.tsx';
import { Empty } from '../ui/placeholders.tsx';

/** The selected step: a node of the definition, or one execution of it. */
export type Choice = { node?: number; number?: number };

export interface RunProps {
  run: OutputOf<'workflow.show'>;
  choose: (choice: Choice) => void;
}

const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value, null, 2));

export function Value({ name, value }: { name: string; value: unknown }): ReactNode {
  return value === undefined ? null : (
    <figure className="value" aria-label={name}>
      <figcaption className="spread muted small">
        {name} <CopyButton text={asText(value)} what={`the ${name.toLowerCase()}`} />
      </figcaption>
      <pre>{asText(value)}</pre>
    </figure>
  );
}

export function Detail({ step }: { step: StepView | undefined }): ReactNode {
  if (!step)
    return (
      <Card title="Step">
        <Empty title="Choose a step that has been taken." />
      </Card>
    );
  const { number, title, status, attempt, round_id: round, error } = step;
  return (
    <Card title="Step" aside={<Badge tone={runStepTones[status]}>{status}</Badge>}>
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

export function History({ run, choose }: RunProps): ReactNode {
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
              <span className={`toned ${runStepTones[status]}`}>{status}</span>
              <span className="figure muted">{span(Date.parse(at) - Date.parse(started_at))}</span>
            </button>
          </li>
        ))}
      </ol>
    </Card>
  );
}
