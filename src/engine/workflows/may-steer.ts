import { isDeepStrictEqual } from 'node:util';
import type { Plan } from '../../../machines/workflow/plan.ts';
import { SurfError } from '../../base/errors.ts';
import type { Identity } from '../../contract/protocol.ts';
import { assertOwns } from '../../home/access/scope.ts';

/** Refuses to let a caller set going a run or a schedule whose steps may do more than the caller may. */
export function assertMaySteer(
  { credential, policies = [] }: Identity,
  plan: Plan | undefined,
  what: 'run' | 'schedule',
): void {
  const missing = policies.find((own) => !plan?.policies?.some((its) => isDeepStrictEqual(its, own)));
  if (missing)
    throw new SurfError(
      'policy_denied',
      `The ${what} was not started under the policy ${missing.source}, as that is now.`,
      {
        hint: 'Its steps would not obey it. Leave out --policy, or start it again.',
      },
    );
  assertOwns(credential, plan?.credential, `Steering somebody else's ${what}`);
}
