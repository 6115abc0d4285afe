import { setTimeout as sleep } from 'node:timers/promises';
import { limitsOrigins, originRefusalOf } from '../../base/origins.ts';
import { originDenied, policyDenied } from '../../base/policy-errors.ts';
import { guardTab } from '../../browser/hub/policy/guarded-tabs.ts';
import type { Blocked } from '../../browser/hub/policy/policy-guard.ts';
import { frameUrlsOf } from '../../browser/hub/policy/tab-sessions.ts';
import { withSession } from '../../browser/links/isolated-world.ts';
import { closeTarget, type Link } from '../../browser/links/link.ts';
import type { Policy } from '../../contract/policy.ts';
import type { Call } from '../services.ts';

/** A page that hangs or shows a dialog takes our calls only when it goes on, and then before the command's. */
const STALLED_MS = 3000;

interface Tab {
  link: Link;
  targetId: string;
}

export const unlessStalled = (work: Promise<void>): Promise<void> =>
  Promise.race([work, sleep(STALLED_MS, undefined, { ref: false })]);

/** Refuses a tab that was loaded with a frame from a refused origin, since reads and pictures would show that frame. */
export async function assertFramesAllowed({ link, targetId }: Tab, policies: Policy[]): Promise<void> {
  if (!policies.some(limitsOrigins)) return;
  const urls = await frameUrlsOf(link.cdp, targetId);
  const [refusal] = urls.flatMap((url) => originRefusalOf(policies, url) ?? []);
  if (!refusal) return;
  const hint = 'Load the page again without that frame: surf tab.reload';
  throw policyDenied(refusal.source, refusal.key, `a frame from ${refusal.origin}`, hint);
}

/** Does `work` in a tab that reaches no refused origin. It fails if the tab itself was stopped from going to one. */
export async function withGuard<Result>(
  { warn }: Pick<Call, 'warn'>,
  { link, targetId }: Tab,
  policies: Policy[],
  work: () => Promise<Result>,
): Promise<Result> {
  const guard = await guardTab(link.cdp, targetId, policies);
  const blocked: Blocked[] = [];
  const assertNotStopped = (): void => {
    const page = blocked.find(({ isPage }) => isPage);
    if (page) throw originDenied(page);
  };
  guard.commands.add(blocked);
  try {
    await guard.tab;
    await unlessStalled(guard.ready);
    const result = await work().finally(assertNotStopped);
    const origins = new Set(blocked.map(({ origin }) => origin));
    if (origins.size > 0) warn(`The policy blocked the page's requests to ${[...origins].join(', ')}.`);
    return result;
  } finally {
    guard.commands.delete(blocked);
    guard.touch();
  }
}

/** Loads a page in a new, blank tab. If it leads to a refused origin, the tab is closed again. */
export async function loadGuarded(call: Pick<Call, 'warn'>, tab: Tab, policies: Policy[], url: string): Promise<void> {
  const { link, targetId } = tab;
  // A page that fails to load, or is slow to, is no error here: its tab shows that.
  const load = () =>
    withSession(link.cdp, targetId, (id) => link.cdp.call('Page.navigate', { url }, id)).catch(() => {});
  await withGuard(call, tab, policies, load).catch(async (error: unknown) => {
    await closeTarget(link, targetId).catch(() => {});
    throw error;
  });
}
