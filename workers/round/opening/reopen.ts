import { isBorrowed } from '../named-tab.ts';
import { conversationIn, hasTurnedUnreadable, loadConversation } from '../navigation.ts';
import { isStreaming } from '../network-witness.ts';
import { blocked, type Outcome, type EffectContext } from '../effect-context.ts';
import { searchAccount } from '../find-conversation.ts';
import { releaseLatch } from '../cleanup.ts';

const unreadable = (url: string): Outcome =>
  blocked('layout_changed', `The prompt was sent, but ${url} shows no message that we can read.`);

/** Gets back to a message that the site has taken: the page as it stands, else its conversation, else a search. */
export async function reopen(context: EffectContext): Promise<Outcome> {
  const { tab, network, provider, round } = context;
  releaseLatch(context);
  const { reading } = await network.update();
  const { status, conversationId } = reading;
  if (status === 'finished' || isStreaming(reading)) return { type: 'conversation.reopened' };
  const shown = await tab.script('look');
  if (shown.turn && shown.turn.notice?.code !== 'stream_lost') return { type: 'conversation.reopened' };

  const left = isBorrowed(context) ? null : round.request.tab;
  const warnings = left
    ? [`Tab ${left.id} was closed or moved after the send, so the answer was read in another.`]
    : [];
  const conversation = round.conversation ?? (conversationId ? provider.conversationWithId(conversationId) : null);
  if (!conversation && hasTurnedUnreadable(context, shown)) return unreadable(shown.url);
  if (!conversation) {
    const found = await searchAccount(context);
    if (found.conversation) return { type: 'conversation.reopened', conversation: found.conversation, warnings };
    const message = `${provider.title} took the prompt, but its tab was lost before the conversation had an address.`;
    return { type: 'blocked', problem: found.problem ?? { code: 'conversation_not_found', message } };
  }

  const { snapshot, problem } = await loadConversation(context, conversation);
  if (problem) return { type: 'blocked', problem };
  if (snapshot.turn) return { type: 'conversation.reopened', conversation, warnings };
  if (conversationIn(context, snapshot)?.id === conversation.id && !snapshot.hasMessages)
    return unreadable(conversation.url);
  return blocked('conversation_mismatch', `The prompt was sent, but ${conversation.url} does not show it.`);
}
