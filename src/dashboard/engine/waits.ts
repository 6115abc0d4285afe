import type { AccountView } from '../../contract/views/engine.ts';
import type { Overview } from './overview.ts';

/** The waits that last until a person acts. */
const STUCK =
  /^(paused|draining|profile_offline|browser_\w+|extension_\w+|signed_out|human_check|account_blocked|debugging_cancelled|layout_changed|tab_refused)$/;

export const endsByItself = ({ code }: { code: string }): boolean => !STUCK.test(code);

/** An account whose rounds will not move by themselves, for a reason that no parked round shows. */
export interface Stall {
  account: AccountView;
  hold: NonNullable<AccountView['hold']>;
}

export function stallsIn({ accounts }: Overview): Stall[] {
  return accounts.flatMap((account) => {
    const { hold, queued, running } = account;
    if (!hold || hold.round_id || hold.until) return [];
    // A pause and a drain let the running rounds finish.
    const held = hold.code === 'paused' || hold.code === 'draining' ? queued : queued + running;
    return held > 0 ? { account, hold } : [];
  });
}

export const countNeedingPerson = (overview: Overview): number =>
  (overview.counts.needs_human ?? 0) + overview.runs_needing_human.length + stallsIn(overview).length;
