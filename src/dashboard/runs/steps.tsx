import { Fragment, type ReactNode } from 'react';
import { isObject } from '../../../machines/workflow/plan.ts';
import type { StepView } from '../../contract/workflows/views.ts';
import { dateAndTime, span } from '../format.ts';
import { links } from '../route.ts';
import { Badge, runStepTones } from '../ui/badge.tsx';
import { Card } from '../ui/card.tsx';
import { CopyButton } from '../ui/copy.tsx';
import { Icon } from '../ui/icon.tsx';
import { Empty } from '../ui/placeholders.tsx';

const asText = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value, null, 2));

interface ValueProps {
  name: string;
  value: unknown;
  /** It is a command's fields, which are listed, so that a prompt reads as it was written. */
  hasFields?: boolean;
}

export function Value({ name, value, hasFields }: ValueProps): ReactNode {
  return value === undefined ? null : (
    <figure className="value" aria-label={name}>
      <figcaption className="spread muted small">
        {name} <CopyButton text={asText(value)} what={`the ${name.toLowerCase()}`} />
      </figcaption>
      {hasFields && isObject(value) ? (
        <dl>
          {Object.entries(value).map(([field, part]) => (
            <Fragment key={field}>
              <dt>{field}</dt>
              <dd>{asText(part)}</dd>
            </Fragment>
          ))}
        </dl>
      ) : (
        <pre>{asText(value)}</pre>
      )}
    </figure>
  );
}

/** One step's input and output. With `onClose` a person has chosen it, and a narrow window shows it over the page. */
export function Detail({ step, onClose }: { step: StepView | undefined; onClose?: () => void }): ReactNode {
  const className = onClose ? 'step-detail chosen' : 'step-detail';
  const aside = (
    <>
      {step && <Badge tone={runStepTones[step.status]}>{step.status}</Badge>}
      {onClose && (
        <button type="button" className="plain" aria-label="Close the step" onClick={onClose}>
          <Icon name="close" />
        </button>
      )}
    </>
  );
  if (!step)
    return (
      <Card title="Step" className={className} aside={aside}>
        <Empty title={onClose ? 'This step has not been taken.' : 'Choose a step to see its input and output.'} />
      </Card>
    );
  const { number, title, attempt, round_id: round, error, started_at: startedAt } = step;
  const tookMs = Date.parse(step.at) - Date.parse(startedAt);
  return (
    <Card title="Step" className={className} aside={aside}>
      <div className="step-title">
        <strong>
          {number}. {title}
        </strong>
        <p className="facts">
          <time dateTime={startedAt}>{dateAndTime(startedAt)}</time>
          {step.status === 'done' && <span>took {span(tookMs)}</span>}
          {attempt > 1 && <span>attempt {attempt}</span>}
          {round && <a href={links.round(round)}>Open its round</a>}
        </p>
      </div>
      <Value name="Error" value={error && `[${error.code}] ${error.message}`} />
      <Value name="Input" value={step.input} hasFields />
      <Value name="Output" value={step.output} />
    </Card>
  );
}
