/** The commands that take one round or a filter. */
export const decisions = {
  retry: { label: 'Retry', done: 'Retried', scope: 'Queues again the failed or parked rounds that were never sent.' },
  recover: {
    label: 'Recover',
    done: 'Recovering',
    scope: 'Looks again at the conversations of stopped rounds that may have been sent. It never sends.',
  },
  cancel: { label: 'Cancel', done: 'Cancelled', scope: 'Stops the rounds that have not ended.' },
} as const;

export type Decision = keyof typeof decisions;
