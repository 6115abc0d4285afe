/** A run is `sleeping` until a time, or `waiting` for a round. In neither state does it hold a slot. */
export const runStates = ['running', 'sleeping', 'waiting', 'needs_human', 'completed', 'failed', 'cancelled'] as const;
export type RunState = (typeof runStates)[number];

export const runHasEnded = (state: string): boolean =>
  state === 'completed' || state === 'failed' || state === 'cancelled';
