import { shellQuote } from '../../base/shell-quote.ts';
import { oneLine } from '../../contract/text.ts';
import type { BrowsePlan, EnrichmentInput, PlanInput } from '../../contract/web/search-views.ts';

type Action = BrowsePlan['actions'][number];
type Outcome = EnrichmentInput['candidates'][number]['fetch'];

/** A way to read more of a page. Each is a `fetch`, which keeps a result's address out of the private network. */
interface Remedy {
  reason: string;
  priority: Action['priority'];
  flags: string;
}

const PRIORITIES = ['high', 'medium', 'low'];
/** The errors that a browser would meet too. */
const HOPELESS =
  /^(private_network|unsupported_scheme|credential_url|invalid_url|host_not_found|page_not_found|too_many_redirects)$/;

function remedyFor({ ok, verdict, status, errorCode }: Outcome): Remedy | undefined {
  if (HOPELESS.test(errorCode ?? '') || status === 404 || status === 410) return undefined;
  if (verdict === 'challenge')
    return { reason: 'bot-check', priority: 'medium', flags: '--browser-session interactive' };
  if (verdict === 'auth_required' || verdict === 'paywall')
    return {
      reason: verdict === 'paywall' ? 'paywall' : 'sign-in',
      priority: 'medium',
      flags: '--browser-session user',
    };
  const flags = '--browser required';
  if (!ok) return { reason: 'not-read', priority: 'high', flags };
  return verdict === 'weak_ok'
    ? { reason: 'little-text', priority: 'high', flags }
    : { reason: 'constraints-not-found', priority: 'low', flags };
}

/** The commands that would read more of the results, while some constraint is pending. It runs none of them. */
export function browsePlanFor(plan: PlanInput, { candidates, summary }: EnrichmentInput, maxActions = 5): BrowsePlan {
  const pending = plan.constraints.filter(({ id }) => summary.pending.includes(id));
  const verify = { pendingConstraintIds: pending.map(({ id }) => id), lookFor: pending.map(({ text }) => text) };
  const query = `--query=${shellQuote(oneLine(verify.lookFor.join(' ')))}`;
  const actions = (pending.length > 0 ? candidates : [])
    .flatMap(({ rank, url: address, title, fetch }): Action[] => {
      const [url, remedy] = [URL.parse(address), remedyFor(fetch)];
      if (!remedy || !url || !/^https?:$/.test(url.protocol)) return [];
      const commands = [`surf fetch ${shellQuote(url.href)} ${remedy.flags} ${query}`];
      return [{ rank, url: url.href, title, priority: remedy.priority, reasons: [remedy.reason], commands, verify }];
    })
    .toSorted((one, other) => PRIORITIES.indexOf(one.priority) - PRIORITIES.indexOf(other.priority))
    .slice(0, maxActions);
  return {
    schemaVersion: 'research-browse-escalation-v1',
    needsBrowse: actions.length > 0,
    summary: {
      actionCount: actions.length,
      reasons: [...new Set(actions.flatMap(({ reasons }) => reasons))],
      pending: verify.pendingConstraintIds,
    },
    actions,
  };
}
