import type { ReactNode } from 'react';
import type { RunState } from '../../../machines/workflow/state.ts';
import type { StepView } from '../../contract/workflows/views.ts';
import { words } from '../format.ts';
import { Badge, type Tone } from '../ui/badge.tsx';

const runTones: Record<RunState, Tone> = {
  running: 'busy',
  sleeping: 'idle',
  waiting: 'busy',
  needs_human: 'warn',
  completed: 'good',
  failed: 'bad',
  cancelled: 'idle',
};

export const stepTones: Record<StepView['status'], Tone> = {
  pausing: 'busy',
  running: 'busy',
  sleeping: 'busy',
  awaiting: 'busy',
  decided: 'busy',
  asking: 'warn',
  unknown: 'warn',
  done: 'good',
  skipped: 'idle',
  caught: 'idle',
  cancelled: 'idle',
  failed: 'bad',
};

export function RunBadge({ state }: { state: RunState }): ReactNode {
  return <Badge tone={runTones[state]}>{words(state)}</Badge>;
}
