import { problems } from '../../../machines/round/problems.ts';
import type { Round } from '../../../machines/round/record.ts';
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
  function heldBy({ problem, id, request }: Round, until: number | null): Hold {
    const where = own.length > 0 ? '' : ` That is in the profile ${request.profile}, which has the same login.`;
    return hold(problem!.code, problem!.message + where, until, id);
  }
  const parked = holders.find(({ problem }) => problem && problems[problem.code] !== 'wait');
  if (parked) return heldBy(parked, null);
  if (paused)
    return hold(
      'paused',
      `The account is paused. To go on: surf account resume --provider ${provider} --profile ${profile}`,
    );

  // The remaining reasons end by themselves, and the account goes on at the end of the last.
  const [spent] = budgets
    .filter(({ spentUntil }) => spentUntil !== null && spentUntil > (coolUntil ?? 0))
    .toSorted((one, other) => other.spentUntil! - one.spentUntil!);
  if (spent)
    return hold(
      'budget_spent',
      `The account has used its ${spent.limit} prompts for the ${spent.period}.`,
      spent.spentUntil,
    );
  const cooling = holders.find(({ problem }) => problem);
  if (cooling) return heldBy(cooling, coolUntil);
  return coolUntil ? hold('rate_limited', 'The account is cooling down.', coolUntil) : null;
}
