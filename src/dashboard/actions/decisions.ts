import type { OutputOf } from '../../contract/index.ts';
import type { RoundView } from '../../contract/rounds/views.ts';
import type { RunView } from '../../contract/workflows/views.ts';

/** The commands that take one round or a filter. */
export const decisions = {
  retry: { label: 'Retry', done: 'Retried', scope: 'Queues again the failed or parked rounds that were never sent.' },
  recover: {
    label: 'Recover',
    done: 'Recovering',
    scope: 'Looks again at the conversations of stopped rounds that may have been sent. It never sends.',
  },
  cancel: { label: 'Cancel', done: 'Cancelled', scope: 'Stops the rounds that have not ended. This cannot be undone.' },
} as const;

export type Decision = keyof typeof decisions;

interface Touched {
  rounds: RoundView[];
  runs: RunView[];
}

/** The message after a decision. A cancel may not be complete, since the machine that runs the round may be away. */
export function doneTo(decision: Decision, rounds: Pick<RoundView, 'ended_at'>[]): string {
  const isPending = decision === 'cancel' && rounds.some(({ ended_at }) => !ended_at);
  return isPending ? 'Still cancelling' : decisions[decision].done;
}

/** The rounds and runs that a decision affected. A cancel by label or state stops workflow runs too. */
export const touchedBy = (output: OutputOf<Decision>): Touched =>
  'rounds' in output ? { rounds: output.rounds, runs: output.runs ?? [] } : { rounds: [output], runs: [] };
