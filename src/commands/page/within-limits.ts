import { releaseTab } from '../../browser/hub/policy/guarded-tabs.ts';
import { effectOf, type PageCommand } from '../../contract/page/define.ts';
import type { Policy } from '../../contract/policy.ts';
import { askerIn, assertMayVisit } from '../../engine/access.ts';
import type { Call } from '../../engine/services.ts';
import { refreshTab, type Target } from '../../engine/tabs/resolve.ts';
import { hasLimits, policiesOf } from '../../home/access/index.ts';

/** The commands that replace the page, and with it any frame that a policy refuses. */
const RELOADS = ['go', 'tab.reload'];

/** Runs a page command within its caller's scope and policies. A read gets no guard, since it starts no request. */
export async function withinLimits(
  call: Call<unknown>,
  command: PageCommand,
  input: object,
  tab: Target,
  run: (policies: Policy[]) => Promise<unknown>,
): Promise<unknown> {
  const asker = askerIn(call);
  const policies = await policiesOf(asker);
  const work = (): Promise<unknown> => run(policies);
  const acts = effectOf(command, input) !== 'reads';
  const isGuarded = acts && policies.length > 0 && command.name !== 'wait.human';
  if (acts && !isGuarded) releaseTab(tab.link.cdp, tab.targetId);
  if (!hasLimits(asker)) return work();

  // The tab may have moved on while the command waited for its turn, and may do so while it runs.
  const assertStillOpen = async (): Promise<void> => assertMayVisit(call, (await refreshTab(tab))?.url ?? tab.url);
  const { assertFramesAllowed, unlessStalled, withGuard } = await import('../../engine/tabs/under-policy.ts');
  await assertStillOpen();
  const showsFrames = !command.despiteDialog && !RELOADS.includes(command.name);
  const framesChecked = showsFrames ? assertFramesAllowed(tab, policies) : Promise.resolve();
  await unlessStalled(framesChecked);
  const result = await (isGuarded ? withGuard(call, tab, policies, work) : work()).finally(assertStillOpen);
  if (!acts) await framesChecked;
  return result;
}
