import type { ChangeView, RoundView } from '../../contract/rounds/views.ts';
import type { RunStateChange, RunView } from '../../contract/workflows/views.ts';

/** A round has ended, or needs a person. */
interface RoundNotice {
  change: ChangeView;
  /** As it is now, which may be later than the change. Null if it is no longer stored. */
  round: RoundView | null;
}

/** The same of a workflow's run. */
interface RunNotice {
  change: RunStateChange;
  run: RunView | null;
}

export type Notice = RoundNotice | RunNotice;

export const kindOf = (notice: Notice): 'round' | 'run' => ('run' in notice ? 'run' : 'round');

/** Takes charge of some notices. Until it has returned, they stay in the outbox. */
export type Outlet = (notices: Notice[]) => Promise<void>;
