import type { ActivityTracker } from '../../src/browser/sessions/activity-tracker.ts';
import type { CommandTab } from '../../src/browser/sessions/command-tab.ts';
import { withoutQuery } from '../../src/browser/sessions/failed-requests.ts';
import { networkOf } from '../../src/browser/sessions/inspect/network-log.ts';
import { secretsOf } from '../../src/browser/sessions/inspect/redactor.ts';
import type { FailedRequest } from '../../src/contract/page/action.ts';

const MAX_LISTED = 5;
const MAX_URL_CHARS = 200;
/** An address that a page asked for this often between two actions is one that it polls. */
const POLLED_TIMES = 2;

const keyOf = ({ method, url }: Pick<FailedRequest, 'method' | 'url'>): string => `${method} ${withoutQuery(url)}`;

/** The requests of an action that failed, fit to be shown. If `isDecisive`, the first means that the action failed. */
export function failedRequestsOf(
  tab: CommandTab,
  { requests, quietSince, startedAt }: ActivityTracker,
): { failures: FailedRequest[]; isDecisive: boolean } {
  let unprompted: string[] | undefined;
  const isPolled = (request: FailedRequest): boolean => {
    unprompted ??= networkOf(tab)
      .items.filter(({ time }) => Date.parse(time) > quietSince && Date.parse(time) < startedAt)
      .map(keyOf);
    return unprompted.filter((other) => other === keyOf(request)).length >= POLLED_TIMES;
  };
  const { failures, decisive } = requests.summary(isPolled);
  // The query is left out whole, since it may hold a secret under any name.
  const shown = (failure: FailedRequest): FailedRequest => ({
    ...failure,
    url: secretsOf(tab).text(withoutQuery(failure.url)).slice(0, MAX_URL_CHARS),
  });
  const ordered = decisive ? [decisive, ...failures.filter((one) => one !== decisive)] : failures;
  return { failures: ordered.slice(0, MAX_LISTED).map(shown), isDecisive: !!decisive };
}
