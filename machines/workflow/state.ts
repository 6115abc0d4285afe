/** `sleeping`: for a time. `waiting`: for a round. Neither holds anything. */
export const runStates = ['running', 'sleeping', 'waiting', 'needs_human', 'completed', 'failed', 'cancelled'] as const;
export type RunState = (typeof runStates)[number];

export const runHasEnded = (state: string): boolean =>
  state === 'completed' || state === 'failed' || state === 'cancelled';
