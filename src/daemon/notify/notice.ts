import type { ChangeView, RoundView } from '../../contract/rounds/views.ts';
import type { RunStateChange, RunView } from '../../contract/workflows/views.ts';

/** A round has ended, or needs a person. */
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

/** Sends notices one way: to the desktop, or to a webhook. They stay in the outbox until it has returned. */
export type Notifier = (notices: Notice[]) => Promise<void>;
