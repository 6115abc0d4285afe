import type { ReactNode } from 'react';
import { timeLeftText } from '../../contract/batches/text.ts';
import type { BatchView, RowState } from '../../contract/batches/views.ts';
import { endsByItself } from '../engine/waits.ts';
import { count, share, sum, words } from '../format.ts';
import type { Tone } from '../ui/badge.tsx';

export const rowTones: Record<RowState, Tone> = {
  answered: 'good',
  running: 'busy',
  queued: 'idle',
  needs_human: 'warn',
  failed: 'bad',
  cancelled: 'idle',
  missing: 'bad',
};

export const rowStates = Object.keys(rowTones) as RowState[];

/** The states in the order of the bar, which fills from the left. Queued rows are its empty part. */
const FILLING: RowState[] = ['answered', 'failed', 'missing', 'cancelled', 'needs_human', 'running'];

export const endedRows = ({ counts }: BatchView): number => sum([counts.answered, counts.failed, counts.cancelled]);

/** The time that a batch still needs. There is none while it waits for a person, whatever its pace has been. */
export const timeLeft = ({ seconds_left, waiting }: BatchView): string | undefined =>
  seconds_left === null || (waiting && !endsByItself(waiting)) ? undefined : timeLeftText(seconds_left);

export function ProgressBar({ batch }: { batch: BatchView }): ReactNode {
  const { counts, total } = batch;
  const summary = rowStates
    .flatMap((state) => (counts[state] ? `${count(counts[state])} ${words(state)}` : []))
    .join(', ');
  return (
    <div className="batch-bar" title={summary}>
      <progress className="unseen" max={total} value={endedRows(batch)} aria-label={summary} />
      {FILLING.filter((state) => counts[state] > 0).map((state) => (
        <span key={state} className={rowTones[state]} style={{ width: share(counts[state], total) }} />
      ))}
    </div>
  );
}
