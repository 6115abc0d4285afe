import { problems, type Problem, type ProblemCode } from '../../machines/round/problems.ts';
import type { Conversation } from '../../machines/round/record.ts';
import type { PageSnapshot, Notice } from '../../src/browser/injected/chat/types.ts';
import { messageOf } from '../../src/base/errors.ts';
import { isSamePlace } from '../../src/providers/place.ts';
import type { Provider } from '../../src/providers/provider.ts';
import { prepareToLoad } from './named-tab.ts';
import { waitForSnapshot, type EffectContext } from './effect-context.ts';

const wording: Partial<Record<ProblemCode, string>> = {
  signed_out: 'is not signed in',
  human_check: 'is asking for a human check',
  account_blocked: 'has blocked the account',
  rate_limited: 'is limiting the account',
};

export function problemFrom({ title }: Provider, { code, text }: Notice): Problem {
  // A conversation that fails to load is also what throttling looks like.
  const known = (
    code === 'load_failed' ? 'conversation_mismatch' : code in problems ? code : 'provider_error'
  ) as ProblemCode;
  return { code: known, message: wording[known] ? `${title} ${wording[known]}.` : `${title} says: ${text}` };
}

/** The problem, if any, that makes the whole page unusable. */
export function pageProblem({ provider }: Pick<EffectContext, 'provider'>, snapshot: PageSnapshot): Problem | null {
  const notice = provider.isLoginPage(new URL(snapshot.url)) ? { code: 'signed_out', text: '' } : snapshot.notice;
  return notice && problemFrom(provider, notice);
}

/** The site's id for the user, which may be empty; false if there is no user; null if the site does not say. */
export async function signedInUser({ tab, provider: { inPage } }: EffectContext): Promise<string | false | null> {
  return inPage.signedInAs ? tab.inPage(inPage.signedInAs, null) : null;
}

export function conversationIn(
  { provider }: Pick<EffectContext, 'provider'>,
  snapshot: PageSnapshot,
): Conversation | null {
  return provider.conversationAt(new URL(snapshot.url));
}

/** Whether the page that sent our message has moved on to its conversation, but shows no message that we can read. */
export function hasTurnedUnreadable(context: EffectContext, snapshot: PageSnapshot): boolean {
  const isOurSend = snapshot.latch?.status === 'fired';
  const hasMovedOn = !snapshot.hasOurDraft && (!context.provider.hasAddresses || !!conversationIn(context, snapshot));
  return isOurSend && hasMovedOn && !snapshot.hasMessages && !snapshot.turn && !pageProblem(context, snapshot);
}

export function startUrl({ round, provider }: EffectContext): string {
  const { conversation, request } = round;
  const startsFresh = request.url === null || provider.conversationAt(new URL(request.url));
  return conversation?.url ?? (startsFresh ? provider.newChatUrl : request.url!);
}

/** Loads a URL. A browser only scrolls to a `#` of the current page, so that case goes by a blank page. */
async function load(page: EffectContext['tab']['page'], url: string): Promise<void> {
  const [address, hash] = url.split('#');
  if (hash !== undefined && page.url().split('#')[0] === address) await page.goto('about:blank');
  await page.goto(url);
}

/** Whether the tab still shows what an earlier lease's load of `url` led to. */
async function survivesAt({ tab, provider, round, survivingPage }: EffectContext, url: string): Promise<boolean> {
  if (!survivingPage || !tab.showsSite || round.step === 'awaiting' || round.step === 'capturing') return false;
  // A warm page that has not passed its checks may be out of date.
  if (survivingPage === 'loaded' && round.step === 'preflight' && (await tab.script('hasRested'))) return false;
  const shown = new URL(tab.page.url());
  const isNewChat =
    url === provider.newChatUrl && provider.origins.includes(shown.origin) && !provider.conversationAt(shown);
  return isNewChat || provider.isLoginPage(shown) || isSamePlace(provider, url, shown.href);
}

export type LoadResult = { snapshot: PageSnapshot; problem: null } | { snapshot?: undefined; problem: Problem };

/** Loads `url`, and waits up to `ms` until the page satisfies `isReady` or shows a problem. */
export async function loadPage(
  context: EffectContext,
  url: string,
  isReady: (snapshot: PageSnapshot) => unknown,
  ms = context.pageMs,
): Promise<LoadResult> {
  const { tab, provider } = context;
  const unreachable = (why: string): LoadResult => ({
    problem: { code: 'site_unreachable', message: `${provider.title} cannot be reached: ${why}.` },
  });
  await prepareToLoad(context, url);
  context.warmPage = undefined;
  // A person may be signing in in a parked round's tab.
  if (context.round.step !== 'needsHuman') await context.network.record({ readsOutgoing: context.round.sent !== 'no' });
  try {
    if (!(await survivesAt(context, url))) context.survivingPage = undefined;
    if (!context.survivingPage) await tab.leaving(() => load(tab.page, url));
  } catch (error) {
    const cause = /net::(?!ERR_ABORTED)\w+/.exec(messageOf(error));
    if (!cause) throw error;
    return unreachable(cause[0]);
  }

  // A full conversation can still be read, so that is for the caller to weigh.
  const blocks = (snapshot: PageSnapshot): Problem | null =>
    snapshot.notice?.code === 'conversation_full' ? null : pageProblem(context, snapshot);
  const isDown = ({ httpStatus, layout }: PageSnapshot): boolean => httpStatus >= 500 && !layout;
  let snapshot = await waitForSnapshot(context, ms, (seen) => isReady(seen) || blocks(seen) || isDown(seen));
  // An interstitial often lets a real browser through after a moment.
  if (blocks(snapshot)?.code === 'human_check')
    snapshot = await waitForSnapshot(context, ms / 6, (seen) => !blocks(seen) && isReady(seen));
  const problem = snapshot.turn ? null : blocks(snapshot);
  if (problem) return { problem };
  return isDown(snapshot) ? unreachable(`HTTP ${snapshot.httpStatus}`) : { snapshot, problem: null };
}

/** Loads a conversation and waits for this round's message in it. */
export function loadConversation(context: EffectContext, conversation: Conversation, ms?: number): Promise<LoadResult> {
  const settled = (snapshot: PageSnapshot): unknown =>
    snapshot.turn ?? (snapshot.hasComposer && conversationIn(context, snapshot)?.id !== conversation.id);
  return loadPage(context, conversation.url, settled, ms);
}
