import type { Look } from '../../src/browser/page/types.ts';
import { obstacleIn, startUrl, visit } from './navigation.ts';
import { signInProblem } from './open.ts';
import type { Scene } from './scene.ts';

/**
 * A short look at a parked round's tab, which sends nothing: has the person made it usable? A page does not notice a
 * sign-in in another tab, so one that nobody is using is loaded again after `staleMs`. A human check is left alone.
 */
export async function isUsableAgain(scene: Scene, staleMs: number): Promise<boolean> {
  const code = scene.round.problem?.code;
  const needsItsMessage = code === 'delivery_not_proven' || code === 'conversation_not_found';
  let look: Look | undefined = await scene.tab.agent('look');
  const isStale = look.abandonedMs > staleMs && !needsItsMessage && look.notice?.code !== 'human_check';
  if (isStale || !look.url.startsWith('http'))
    ({ look } = await visit(scene, startUrl(scene), ({ hasComposer }) => hasComposer, scene.pageMs / 3));
  if (!look || needsItsMessage) return !!look?.turn;
  if (!look.hasComposer || obstacleIn(scene, look)) return false;
  // The site's API is not asked at every look.
  return (await scene.tab.agent('isDue', staleMs)) && !(await signInProblem(scene));
}
