import type { Problem } from '../../machines/round/problems.ts';
import { withSentinel } from '../../machines/round/sentinel.ts';
import { isSamePlace, startingPlace } from '../../src/providers/place.ts';
import { keepDraft } from './drafts.ts';
import type { EffectContext } from './effect-context.ts';

/** Whether the lease is on the very tab that the caller named, rather than on one of ours that replaced it. */
export function isBorrowed({ tab, round }: EffectContext): boolean {
  return tab.targetId === round.request.tab?.targetId;
}

/** Whether a named tab is where its caller saw it or, once the round has used it, where the round may have left it. */
function isAtExpectedUrl({ tab, round, provider }: EffectContext): boolean {
  const { request, tabVerified, conversation, rolledOverFrom } = round;
  const shown = tab.page.url();
  const url = URL.parse(shown);
  const isAt = (place: string | null | undefined): boolean => !!place && isSamePlace(provider, place, shown);
  if (isAt(request.url)) return true;
  if (!tabVerified && !request.tab?.isNew) return false;
  const showsNothing = !url || shown === 'about:blank' || shown.startsWith('chrome-error:');
  const home = new URL(provider.newChatUrl);
  // The site may send a tab to its home page, but only a person opens another conversation or project.
  const isOnSite = url?.origin === home.origin && (url.pathname === home.pathname || !startingPlace(provider, shown));
  return showsNothing || isOnSite || provider.isLoginPage(url) || isAt(conversation?.url) || isAt(rolledOverFrom?.url);
}

/** Checks a named tab before anything is done in it. Returns why it cannot be used, or null. */
export async function verifyNamedTab(context: EffectContext): Promise<Problem | null> {
  const { tab, round } = context;
  const namedTab = round.request.tab;
  if (!namedTab) return null;
  if (!isBorrowed(context)) {
    const message = `Tab ${namedTab.id} has been closed, or can no longer be driven. Nothing was sent.`;
    return { code: 'tab_gone', message };
  }
  if (!isAtExpectedUrl(context)) {
    const message = `Tab ${namedTab.id} has moved from ${round.request.url} to ${tab.page.url()}. Nothing was sent.`;
    return { code: 'tab_mismatch', message };
  }
  if (round.tabVerified) return null;
  const { hasStop, turn } = await tab.script('look');
  if (hasStop && !turn)
    return { code: 'conversation_busy', message: `An answer is being written in tab ${namedTab.id}.` };
  await context.report({ type: 'tab.verified' });
  return null;
}

export const hasLeftItsPage = (context: EffectContext): boolean => isBorrowed(context) && !isAtExpectedUrl(context);

/** Whether the user moved a borrowed tab while its round waited for the send turn. A site may change the query. */
export async function movedSinceReady(context: EffectContext): Promise<Problem | null> {
  const { tab, provider, round, readyAt } = context;
  if (!isBorrowed(context) || !readyAt) return null;
  const { url } = await tab.script('look');
  const placeOf = (address: string): string => provider.conversationAt(new URL(address))?.url ?? address.split('?')[0]!;
  if (isSamePlace(provider, placeOf(readyAt), placeOf(url))) return null;
  const message = `Tab ${round.request.tab?.id} has moved from ${readyAt} to ${url}. Nothing was sent.`;
  return { code: 'tab_mismatch', message };
}

/** Saves what the user has typed in a borrowed tab, which they may do at any point of a round. */
export async function saveUserDraft(context: EffectContext, found: string): Promise<void> {
  if (found && isBorrowed(context))
    await keepDraft(context, found, withSentinel(await context.prompt(), context.round.request.sentinel));
}

/** Saves the draft that a load would lose. If the user has taken the tab elsewhere they keep it, and the lease ends. */
export async function prepareToLoad(context: EffectContext, url: string): Promise<void> {
  const { tab, round, provider } = context;
  if (!isBorrowed(context)) return;
  if (round.sent === 'no' ? isAtExpectedUrl(context) : isSamePlace(provider, url, tab.page.url()))
    return tab.showsSite ? saveUserDraft(context, await tab.script('draft')) : undefined;
  await tab.hub.ask('Surf.giveBack', {});
  throw new Error(`Tab ${round.request.tab?.id} shows another page, and has been given back.`);
}
