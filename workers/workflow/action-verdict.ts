import { SurfError } from '../../src/base/errors.ts';
import type { ActionReport } from '../../src/contract/page/action.ts';
import { isReadMethod } from '../../src/playbooks/requests.ts';
import { isRefusal } from './page-request.ts';

/** Fails a playbook's step if the site did not take its action. Any other command's output passes. */
export function assertActionTaken({ did, verdict, reason, failed_requests = [] }: Partial<ActionReport>): void {
  if (verdict !== 'failed' && verdict !== 'blocked') return;
  // A 404 is how many sites say that a look-up, such as for suggestions, has found nothing.
  const failures = failed_requests.filter(({ method, status }) => !(isReadMethod(method) && status === 404));
  if (verdict === 'failed' && failed_requests.length > 0 && failures.length === 0) return;
  const mayHaveActed = failures.some(({ method, status }) => !isReadMethod(method) && !isRefusal(status ?? 0));
  throw new SurfError('request_failed', `${did} ${reason}`, { details: { may_have_acted: mayHaveActed } });
}
