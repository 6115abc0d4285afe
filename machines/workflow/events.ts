import type { Json, Plan } from './plan.ts';
import type { Decision, Problem, Ref } from './record.ts';

/** The plan and values that a record points to. Neither changes once stored, so reading them keeps the machine pure. */
export interface Sources {
  plan: Plan;
  read: (ref: Ref) => Json;
  /** Tests a regular expression. The runner supplies this, since only it can cut a slow one short. */
  matches: (pattern: string, text: string) => boolean;
}

/** What a failed step did. `harmless`: it is known to have changed nothing. `unknown`: it was cut off, and may have. */
export type Harm = 'harmless' | 'failed' | 'unknown';

/** The runner's events, which alone add values. `of` is the round that has ended, which may be an earlier attempt's. */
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

/** A corrected workflow, which has been stored and fits every position in the record. */
export interface Correction {
  plan: string;
  fingerprint: string;
  hasSecrets: boolean;
  /** The numbers of the stopped steps that the correction has replaced with others. */
  replaced: number[];
}

/** The events that need no plan, so that any machine may send them. */
export type ControlEvent =
  | { type: 'cancel' }
  | { type: 'resume'; decisions: { number: number; decision: Decision; answer?: string }[]; correction?: Correction }
  /** The outcome of the run's steps is no longer known: it comes from a backup, or its files cannot be used. */
  | { type: 'doubted'; problem: Problem }
  | { type: 'tidied' };

type RunEvent = (StepEvent & { sources: Sources }) | ControlEvent;
export type StampedRunEvent = RunEvent & { at: number };
