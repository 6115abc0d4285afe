import type { ReactNode } from 'react';
import { errors } from '../../base/error-codes.ts';
import type { Failure } from '../../base/errors.ts';
import type { Query } from '../engine/use-query.ts';
import { capitalised } from '../format.ts';
import { Icon } from './icon.tsx';

export function Empty({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <strong>{title}</strong>
      {children}
    </div>
  );
}

export function Loading(): ReactNode {
  return (
    <output className="loading" aria-label="Loading">
      <span />
      <span />
      <span />
    </output>
  );
}

/** A failure's hint, with its commands as code. A hint marks those with backticks, or ends in one. */
export function Hint({ text }: { text: string }): ReactNode {
  const parts = text.replace(/: (surf [^`]+)$/, ': `$1`').split('`');
  return <p className="muted">{parts.map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</p>;
}

/** A refusal of some input, without the command line's flags and help, which a form does not have. */
function withoutFlags(failure: Failure): Failure {
  if (errors[failure.code]?.exit !== 'usage') return failure;
  const message = failure.message
    .replaceAll(/(?<=^|\s)--([a-z][a-z-]*)/g, (_, flag: string) => `“${flag.replaceAll('-', ' ')}”`)
    .replace(/^[A-Z]+(?=: )/, (positional) => `“${positional.toLowerCase()}”`)
    .replace(/^“([^”]+)”:/, (_, field: string) => `${capitalised(field)}:`);
  return { ...failure, message, hint: /\bsurf [a-z-]|--[a-z]|run the command/.test(failure.hint) ? '' : failure.hint };
}

interface FailureNoticeProps {
  failure: Failure;
  tone?: 'bad' | 'warn';
  /** The remedy, as buttons. */
  children?: ReactNode;
}

export function FailureNotice({ failure, tone = 'bad', children }: FailureNoticeProps): ReactNode {
  const { message, code, hint } = withoutFlags(failure);
  return (
    <div className={`notice ${tone}`} role="alert">
      <Icon name="alert" />
      <div className="grow">
        <p>
          <strong>{message}</strong> <code className="tag">{code}</code>
        </p>
        {hint && <Hint text={hint} />}
      </div>
      {children}
    </div>
  );
}

/** A query's failure, unless it is an outage, which is announced once above every view. */
export function QueryFailure({ failure }: { failure: Failure }): ReactNode {
  const isOutage = failure.code === 'engine_unavailable' || failure.code === 'redis_unavailable';
  return !isOutage && <FailureNotice failure={failure} />;
}

/** A query's failure, if it has one, above the last output that it had. */
export function Queried<Output>(props: { query: Query<Output>; children: (data: Output) => ReactNode }): ReactNode {
  const { data, failure } = props.query;
  return (
    <>
      {failure && <QueryFailure failure={failure} />}
      {data ? props.children(data) : !failure && <Loading />}
    </>
  );
}
