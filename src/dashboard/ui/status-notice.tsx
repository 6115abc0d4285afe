import type { ReactNode } from 'react';
import type { RoundView } from '../../contract/rounds/views.ts';
import { Icon } from './icon.tsx';
import { FailureNotice } from './placeholders.tsx';
import { ResumesAt } from './time.tsx';

type Status = Pick<RoundView, 'error' | 'waiting'> & { state: string };

/** Why a round or a run has stopped, or what it waits for. */
export function StatusNotice({ of: { state, error, waiting } }: { of: Status }): ReactNode {
  if (state === 'cancelled') return null;
  if (error) return <FailureNotice failure={error} tone={state === 'failed' ? 'bad' : 'warn'} />;
  if (!waiting) return null;
  return (
    <div className="notice idle">
      <Icon name="clock" />
      <p>
        <strong>{waiting.message}</strong> {waiting.until && <ResumesAt at={waiting.until} />}{' '}
        <code className="tag">{waiting.code}</code>
      </p>
    </div>
  );
}
