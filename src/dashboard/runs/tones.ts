import type { StepView } from '../../contract/workflows/views.ts';
import type { Tone } from '../ui/badge.tsx';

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
