import { problems } from '../../../machines/round/problems.ts';
import type { Round } from '../../../machines/round/record.ts';
import { KEEPS_EVICTING } from '../../../machines/round/stalls.ts';
import { connectToHub } from '../../../src/browser/hub/client.ts';
import type { PageSnapshot } from '../../../src/browser/injected/chat/types.ts';
import type { Services } from '../../../src/engine/services.ts';
import { providerNamed } from '../../../src/providers/index.ts';
import { pageProblem, startUrl, loadPage } from '../navigation.ts';
import { notReadyProblem, signInProblem } from './open.ts';
import { PersonInTab } from './person-in-tab.ts';
import type { EffectContext } from '../effect-context.ts';

/** A parked round's page that nobody uses is reloaded once in this many of the reaper's intervals. */
const STALE_PAGE_CHECKS = 10;

/** What is known of each tab that waits for a sign-in or a human check. A new worker starts by knowing nothing. */
const people = new Map<number, PersonInTab>();

const staleMsOf = ({ settings }: Services): number => STALE_PAGE_CHECKS * settings.reapSeconds * 1000;

function personIn({ tabId, request }: Round): PersonInTab {
  const person = people.get(tabId!) ?? new PersonInTab(providerNamed(request.provider));
  people.set(tabId!, person);
  return person;
}

/** Whether the round is parked until a person has signed in or passed a check. */
export const awaitsSignIn = ({ step, problem }: Round): boolean =>
  step === 'needsHuman' && !!problem && problems[problem.code] === 'signIn';

export const forgetPersonIn = (tabId: number): void => void people.delete(tabId);

/** Hands the tab to the person: stops recording it, and notes the page that needs them. */
export async function leaveToPerson({ tab, round }: EffectContext): Promise<void> {
  forgetPersonIn(round.tabId!);
  const { glance } = await tab.hub.ask('Surf.standBack', { tabId: round.tabId! });
  personIn(round).noteBlocked(Date.now(), glance);
}

/** Whether to attach to a parked round's tab now. Finding out does not attach. */
export async function isCheckDue(services: Services, round: Round): Promise<boolean> {
  const { problem, updatedAt, tabId } = round;
  const staleMs = staleMsOf(services);
  if (problem?.code === 'stalled') return false;
  // Only another try shows whether the frames have stopped coming, and a try may load the site.
  if (problem?.message.startsWith(KEEPS_EVICTING)) return Date.now() - updatedAt > staleMs;
  if (!awaitsSignIn(round)) return true;
  using hub = await connectToHub(services.paths.hubSocket, services.settings.pageSeconds * 1000);
  const { glance } = await hub.ask('Surf.standBack', { tabId: tabId! });
  return !glance || personIn(round).mayLook(glance, Date.now(), staleMs);
}

/**
 * Checks, without sending anything, whether the user has made a parked round's tab usable. A page does not notice a
 * sign-in in another tab, so one that nobody is using is loaded again once it is stale. A human check is left alone.
 */
export async function isUsableAgain(context: EffectContext): Promise<boolean> {
  const code = context.round.problem?.code;
  // The browser had refused the tab, and has now let us attach.
  if (code && ['attach', 'allow'].includes(problems[code])) return true;
  // Nobody can sign in in a tab that has been closed, and the round must not hold its account for ever.
  if (context.tab.isUnopened) return awaitsSignIn(context.round);
  const staleMs = staleMsOf(context.services);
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
  if (needsItsMessage) return !!snapshot?.turn;
  if (snapshot && !pageProblem(context, snapshot)) {
    // The site's API is not asked at every check.
    if (!isUsable(snapshot) || !(await context.tab.script('isDue', staleMs))) return false;
    if (!(await signInProblem(context))) return true;
  }
  personIn(context.round).noteBlocked(Date.now());
  return false;
}
