import type { Json, Plan } from './plan.ts';
import type { Decision, Problem, Ref } from './record.ts';

/** What the record only points to. Both are fixed once written, so reading them keeps the machine pure. */
export interface Sources {
  plan: Plan;
  read: (ref: Ref) => Json;
  /** Tests a regular expression. It is the runner's, since only that can cut a slow one short. */
  matches: (pattern: string, text: string) => boolean;
}

/** `harmless`: it is known to have changed nothing. `unknown`: it was cut off, and may have. */
export type Harm = 'harmless' | 'failed' | 'unknown';

/** From the runner, the only one that adds values. `of` is the round that has ended, which may be an earlier attempt's. */
export type StepEvent =
  | { type: 'woke' }
  | { type: 'recovered' }
  | {
      type: 'step.finished';
      number: number;
      of?: string;
      value: Json;
      details?: Json;
      text?: string;
      tabId?: number | null;
    }
  | { type: 'step.failed'; number: number; of?: string; problem: Problem; harm: Harm }
  | { type: 'step.queued'; number: number; child: string };

/** These need no plan, so any machine may send them. */
export type ControlEvent =
  | { type: 'cancel' }
  | { type: 'resume'; decisions: { number: number; decision: Decision; answer?: string }[] }
  /** Nothing is known of its steps any more: it comes from a backup, or its files cannot be used. */
  | { type: 'doubted'; problem: Problem }
  | { type: 'tidied' };

type RunEvent = (StepEvent & { sources: Sources }) | ControlEvent;
export type StampedRunEvent = RunEvent & { at: number };
