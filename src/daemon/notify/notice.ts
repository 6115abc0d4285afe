import type { ChangeView, RoundView } from '../../contract/views.ts';

/** A round has ended, or needs a person. */
export interface Notice {
  change: ChangeView;
  /** As it is now, which may be later than the change. Null if it is no longer stored. */
  round: RoundView | null;
}

/** Takes charge of some notices. Until it has returned, they stay in the outbox. */
export type Outlet = (notices: Notice[]) => Promise<void>;
