import type { WarmPage } from '../../../src/browser/hub-protocol.ts';
import type { PageSnapshot } from '../../../src/browser/injected/chat/types.ts';
import { apiOf, pollTab, waitForSnapshot, type EffectContext } from '../effect-context.ts';
import { pageProblem, signedInUser } from '../navigation.ts';
import { canKeepPicker } from '../sending/model-choice.ts';

/** Runs in the page. Whether the site would serve its address again, rather than send the user to sign in. */
function isStillServed(): Promise<boolean> {
  const options = { method: 'HEAD', redirect: 'manual', cache: 'no-store', signal: AbortSignal.timeout(5000) } as const;
  return fetch(location.href, options).then(
    ({ ok }) => ok,
    () => false,
  );
}

/** Whether the user is still the one for whom the page was loaded, as far as the site says. */
async function hasSameLogin(context: EffectContext): Promise<boolean> {
  if (!context.provider.inPage.signedInAs) return context.tab.inPage(isStillServed, null);
  const user = await signedInUser(context);
  return typeof user === 'string' && !(await context.noteLogin(user || null));
}

/**
 * A snapshot, if the page's last turn is finished and is the site's last too. A page does not learn of a message from
 * another tab or device, and would fork the conversation.
 */
async function lookIfUpToDate(context: EffectContext, lastNonce: string): Promise<PageSnapshot | undefined> {
  const { tab, provider, round, pageMs } = context;
  const [isLast, snapshot] = await Promise.all([
    provider.products.isLastTurn?.(apiOf(context), round.conversation!.id, lastNonce),
    // The tab may have gone to sleep before it had drawn the end of the answer.
    pollTab(context, pageMs / 10, async () =>
      (await tab.script('endsWithTurn', lastNonce)) ? tab.script('look') : undefined,
    ),
  ]);
  return isLast ? snapshot : undefined;
}

/** A snapshot of a warm page that is as good as one loaded now. At any doubt there is none, and the round loads its own. */
export async function checkWarmPage(
  context: EffectContext,
  { lastNonce }: WarmPage,
  isReady: (snapshot: PageSnapshot) => boolean,
): Promise<PageSnapshot | undefined> {
  const { network, pageMs } = context;
  await network.record({ readsOutgoing: false });
  const [isSameLogin, snapshot] = await Promise.all([
    hasSameLogin(context),
    lastNonce === null
      ? // A new chat may still be loading.
        waitForSnapshot(context, pageMs / 3, (seen) => isReady(seen) || pageProblem(context, seen))
      : lookIfUpToDate(context, lastNonce),
  ]);
  if (!isSameLogin || !snapshot || !isReady(snapshot) || pageProblem(context, snapshot)) return undefined;
  return (await canKeepPicker(context, snapshot)) ? snapshot : undefined;
}
