import { isDeepStrictEqual } from 'node:util';
import type { Policy } from '../../../contract/policy.ts';
import type { CdpClient } from '../../links/cdp-client.ts';
import type { PolicyGuard } from './policy-guard.ts';
import type { SavedGuards } from './saved-guards.ts';

/** The guard of each tab that has one, by its target. Without a policy this stays empty, and no guard's code is loaded. */
const guards = new WeakMap<CdpClient, Map<string, PolicyGuard>>();
const savedGuards = new WeakMap<CdpClient, SavedGuards>();

/** Ends a tab's guard, for a round, a person or a caller that has no policy. A command under way keeps it. */
export function releaseTab(cdp: CdpClient, targetId: string): void {
  const guard = guards.get(cdp)?.get(targetId);
  if (guard?.commands.size === 0) guard.release();
}

/** The tab's guard for these policies. It takes the place of one for other policies. */
export async function guardTab(cdp: CdpClient, targetId: string, policies: Policy[]): Promise<PolicyGuard> {
  const { PolicyGuard } = await import('./policy-guard.ts');
  if (!guards.has(cdp)) guards.set(cdp, new Map());
  const byTarget = guards.get(cdp)!;
  const earlier = byTarget.get(targetId);
  savedGuards.get(cdp)?.save(targetId, policies);
  if (earlier && isDeepStrictEqual(earlier.policies, policies)) return earlier;
  const guard: PolicyGuard = new PolicyGuard(cdp, targetId, policies, {
    onRelease() {
      if (byTarget.get(targetId) !== guard) return;
      byTarget.delete(targetId);
      // A guard that has only lost its link is taken up by the next link.
      if (!cdp.ended.aborted) savedGuards.get(cdp)?.remove(targetId);
    },
    async guardWindow(opened, url) {
      const its = await guardTab(cdp, opened, policies);
      its.expected = URL.parse(url)?.origin;
      await its.ready;
    },
  });
  byTarget.set(targetId, guard);
  earlier?.release();
  return guard;
}

/** Guards again the tabs that an earlier link or daemon was guarding, and saves this link's guards from now on. */
export async function restoreGuards(cdp: CdpClient, saved: SavedGuards): Promise<void> {
  for (const { targetId, policies } of saved.all) await guardTab(cdp, targetId, policies);
  savedGuards.set(cdp, saved);
}
