import type { PageSnapshot } from '../../../src/browser/injected/chat/types.ts';
import { pageProblem, startUrl, loadPage } from '../navigation.ts';
import { notReadyProblem, signInProblem } from './open.ts';
import type { EffectContext } from '../effect-context.ts';

/**
 * Checks, without sending anything, whether the user has made a parked round's tab usable. A page does not notice a
 * sign-in in another tab, so one that nobody is using is loaded again after `staleMs`. A human check is left alone.
 */
export async function isUsableAgain(context: EffectContext, staleMs: number): Promise<boolean> {
  const code = context.round.problem?.code;
  const needsItsMessage = code === 'delivery_not_proven' || code === 'conversation_not_found';
  let snapshot: PageSnapshot | undefined = await context.tab.script('look');
  const isStale = snapshot.abandonedMs > staleMs && !needsItsMessage && snapshot.notice?.code !== 'human_check';
  // This is the test that parked the round, or it would resume only to be parked again.
  const isReadable = (seen: PageSnapshot): boolean => notReadyProblem(context, seen)?.code !== 'layout_changed';
  const isUsable = (seen: PageSnapshot): boolean => (code === 'layout_changed' ? isReadable(seen) : seen.hasComposer);
  if (isStale || !snapshot.url.startsWith('http')) {
    if (code === 'layout_changed') await context.tab.hub.ask('Surf.wake', {});
    ({ snapshot } = await loadPage(context, startUrl(context), isUsable, context.pageMs / 3));
  }
  if (!snapshot || needsItsMessage) return !!snapshot?.turn;
  if (!isUsable(snapshot) || pageProblem(context, snapshot)) return false;
  // The site's API is not asked at every check.
  return (await context.tab.script('isDue', staleMs)) && !(await signInProblem(context));
}
