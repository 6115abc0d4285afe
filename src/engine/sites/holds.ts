import { problems } from '../../../machines/round/problems.ts';
import { iso } from '../../base/time.ts';
import type { AccountView } from '../../contract/views/engine.ts';
import type { AccountState } from '../../store/accounts.ts';
import { profileTroubleOf } from '../fleet.ts';

type Hold = NonNullable<AccountView['hold']>;

const hold = (code: string, message: string, until: number | null = null, round_id: string | null = null): Hold => ({
  code,
  message,
  until: until === null ? null : iso(until),
  round_id,
});

/** Why an account admits nothing: of several reasons, the one that must be dealt with first. */
export function holdOn({
  profile,
  provider,
  machine,
  paused,
  coolUntil,
  holders: own,
  sameLoginAccounts,
  budgets,
}: AccountState): Hold | null {
  const holders = own.length > 0 ? own : sameLoginAccounts.flatMap((other) => other.holders);
  const trouble = profileTroubleOf(profile, machine);
  if (trouble) return hold(trouble.code, trouble.message);
  const holder =
    holders.find(({ problem }) => problem && problems[problem.code] !== 'wait') ??
    holders.find(({ problem }) => problem);
  if (holder?.problem) {
    const where = own.length > 0 ? '' : ` That is in the profile ${holder.request.profile}, which has the same login.`;
    return hold(holder.problem.code, holder.problem.message + where, coolUntil, holder.id);
  }
  if (coolUntil) return hold('rate_limited', 'The account is cooling down.', coolUntil);
  if (paused)
    return hold(
      'paused',
      `The account is paused. To go on: surf account resume --provider ${provider} --profile ${profile}`,
    );
  const spent = budgets.findLast(({ spentUntil }) => spentUntil !== null);
  return spent
    ? hold('budget_spent', `The account has used its ${spent.limit} prompts for the ${spent.period}.`, spent.spentUntil)
    : null;
}
