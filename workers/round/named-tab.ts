import type { Problem } from '../../machines/round/problems.ts';
import { isSamePlace } from '../../src/providers/place.ts';
import { keepDraft } from './draft.ts';
import type { Scene } from './scene.ts';

/** Whether the lease is on the very tab that the caller named, rather than on one of ours that replaced it. */
export function isBorrowed({ tab, round }: Scene): boolean {
  return tab.targetId === round.request.tab?.targetId;
}

/** Until a round has been in it, a tab must be where its caller saw it. After that, wherever the round may have left it. */
function isWhereItBelongs({ tab, round, provider }: Scene): boolean {
  const { request, tabVerified, conversation, rolledOverFrom } = round;
  const shown = tab.page.url();
  const url = URL.parse(shown);
  const isAt = (place: string | null | undefined): boolean => !!place && isSamePlace(provider, place, shown);
  if (isAt(request.url)) return true;
  if (!tabVerified && !request.tab?.isNew) return false;
  const showsNothing = !url || shown === 'about:blank' || shown.startsWith('chrome-error:');
  const isOnSite = url?.origin === new URL(provider.newChatUrl).origin && !provider.conversationAt(url);
  return showsNothing || isOnSite || provider.isLoginPage(url) || isAt(conversation?.url) || isAt(rolledOverFrom?.url);
}

/** Before anything is done in a named tab: why it cannot be used, or else null, with any draft in it saved. */
export async function verifyNamedTab(scene: Scene): Promise<Problem | null> {
  const { tab, round } = scene;
  const named = round.request.tab;
  if (!named) return null;
  if (!isBorrowed(scene))
    return { code: 'tab_gone', message: `Tab ${named.id} has been closed, or no longer responds. Nothing was sent.` };
  if (!isWhereItBelongs(scene)) {
    const message = `Tab ${named.id} has moved from ${round.request.url} to ${tab.page.url()}. Nothing was sent.`;
    return { code: 'tab_mismatch', message };
  }
  if (round.tabVerified) return null;
  const { hasStop, turn } = await tab.agent('look');
  if (hasStop && !turn) return { code: 'conversation_busy', message: `An answer is being written in tab ${named.id}.` };
  await scene.report({ type: 'tab.verified' });
  // The page is about to be loaded afresh, so that the latch listens ahead of it and the thread is the site's latest.
  await keepDraft(scene, await tab.agent('draft'));
  return null;
}

/** A person who has taken a borrowed tab elsewhere keeps it: this then ends the lease, and the round goes on in a tab of ours. */
export async function assertMayLoad(scene: Scene, url: string): Promise<void> {
  const { tab, round, provider } = scene;
  if (!isBorrowed(scene)) return;
  if (round.sent === 'no' ? isWhereItBelongs(scene) : isSamePlace(provider, url, tab.page.url())) return;
  await tab.hub.ask('Surf.giveBack', {});
  throw new Error(`Tab ${round.request.tab?.id} shows another page, and has been given back.`);
}
