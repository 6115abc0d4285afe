import { hasEnded } from '../../../machines/round/state.ts';
import type { ChangeView, RoundView } from '../../contract/rounds/views.ts';
import type { RunStateChange, RunView } from '../../contract/workflows/views.ts';

/** A round has ended, needs a person, or has waited long for its browser or site. */
interface RoundNotice {
  change: ChangeView;
  /** The round as it is now, which may be later than the change. Null if it is no longer stored. */
  round: RoundView | null;
}

/** A workflow's run has ended, or needs a person. */
interface RunNotice {
  change: RunStateChange;
  run: RunView | null;
}

export type Notice = RoundNotice | RunNotice;

export const kindOf = (notice: Notice): 'round' | 'run' => ('run' in notice ? 'run' : 'round');

/** What a notice announces: the state that was reached, or `waiting` for a round that will go on by itself. */
export function subjectOf(notice: Notice): string {
  const { state } = notice.change;
  return 'run' in notice || hasEnded(state) || state === 'needs_human' ? state : 'waiting';
}

/** Sends notices one way: to the desktop, or to a webhook. They stay in the outbox until it has returned. */
export type Notifier = (notices: Notice[]) => Promise<void>;
