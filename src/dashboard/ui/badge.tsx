import type { ReactNode } from 'react';
import type { Step } from '../../../machines/round/record.ts';
import type { State } from '../../../machines/round/state.ts';
import type { RunState } from '../../../machines/workflow/state.ts';
import type { StepView } from '../../contract/workflows/views.ts';
import { words } from '../format.ts';

export type Tone = 'idle' | 'busy' | 'good' | 'warn' | 'bad';

export const tones: Record<State | RunState, Tone> = {
  queued: 'idle',
  dispatching: 'busy',
  awaiting: 'busy',
  needs_human: 'warn',
  captured: 'good',
  failed: 'bad',
  cancelled: 'idle',
  running: 'busy',
  sleeping: 'idle',
  waiting: 'busy',
  completed: 'good',
};

const stepTones: Partial<Record<Step, Tone>> = {
  queued: 'idle',
  coolingDown: 'warn',
  needsHuman: 'warn',
  captured: 'good',
  failed: 'bad',
  cancelled: 'idle',
};

export const stepTone = (step: Step): Tone => stepTones[step] ?? 'busy';

export const runStepTones: Record<StepView['status'], Tone> = {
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

export function Badge({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  return <span className={`badge ${tone}`}>{children}</span>;
}

export function StateBadge({ state }: { state: State | RunState }): ReactNode {
  return <Badge tone={tones[state]}>{words(state)}</Badge>;
}
